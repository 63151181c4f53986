import { type Clock, messageOf, OperatorError } from '@tocsin/system';

import type { Token } from '@tocsin/oauth';

/** A token for MSK's IAM access control, signed with what AWS's credential chain finds. */
export async function signAwsToken(region: string, clock: Clock): Promise<Token> {
  // It brings much of the AWS SDK with it, which others should not wait for.
  const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js');
  try {
    const { token, expiryTime } = await generateAuthToken({ region });
    return { value: token, lifetimeMs: expiryTime - clock.now() };
  } catch (error) {
    throw new OperatorError(
      `Cannot sign a token for MSK: ${messageOf(error)}. Give Tocsin an IAM role, or AWS credentials in its environment.`,
    );
  }
}
