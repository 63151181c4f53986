import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { hasStatus, send } from '../api/client';
import { storeKey } from '../api/stored-key';
import { Field, Form } from '../components/form';
import { Logo } from './logo';

interface Props {
  /** Why the last session ended, unless its user ended it. */
  readonly notice: string | null;
  readonly onSignedIn: (key: string) => void;
}

async function checked(pasted: string): Promise<string> {
  const key = pasted.trim().replace(/^Bearer\s+/i, '');
  if (!/^[!-~]+$/.test(key)) {
    throw new Error('A key has no spaces, and only ASCII characters. Paste it again.');
  }
  await send(key, { path: '/whoami' });
  return key;
}

function reasonOf(error: Error): string {
  return hasStatus(error, 401)
    ? 'Tocsin does not accept this key. It may have been revoked.'
    : error.message;
}

export function SignIn({ notice, onSignedIn }: Props): ReactNode {
  const [pasted, setPasted] = useState('');
  const [outlastsTab, setOutlastsTab] = useState(false);
  const signIn = useMutation({
    mutationFn: checked,
    onSuccess(key) {
      storeKey(key, outlastsTab);
      onSignedIn(key);
    },
  });
  const problem = signIn.error ? reasonOf(signIn.error) : notice;
  return (
    <main className="sign-in">
      <title>Sign in · Tocsin</title>
      <Logo />
      <Form className="card stack" onSubmit={() => signIn.mutate(pasted)}>
        <h1>Sign in</h1>
        <Field label="Key" hint="A caller’s API key or JWT, or the admin key.">
          <input
            type="password"
            autoComplete="off"
            autoFocus
            required
            value={pasted}
            onChange={({ target }) => setPasted(target.value)}
          />
        </Field>
        <label className="check">
          <input
            type="checkbox"
            checked={outlastsTab}
            onChange={({ target }) => setOutlastsTab(target.checked)}
          />
          Stay signed in on this browser
        </label>
        {problem !== null && (
          <p role="alert" className="notice bad">
            {problem}
          </p>
        )}
        <button className="primary" disabled={signIn.isPending}>
          Sign in
        </button>
      </Form>
    </main>
  );
}
