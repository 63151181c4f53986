import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { type Fingerprints, type FingerprintsRequest, ProblemError } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { expectUpgraded } from '../catch-up';
import { CONTROL, GATEWAY } from '../tokens';
import { READ_UNAVAILABLE } from './trigger-problems';

export class GetFingerprintsQuery extends Query<Fingerprints> {
  constructor(
    readonly caller: string,
    readonly requests: FingerprintsRequest['requests'],
  ) {
    super();
  }
}

@QueryHandler(GetFingerprintsQuery)
export class GetFingerprintsHandler implements IQueryHandler<GetFingerprintsQuery> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  async execute({ caller, requests }: GetFingerprintsQuery): Promise<Fingerprints> {
    await expectUpgraded(this.control);
    const fingerprints = requests.map(async ({ key = null, idempotencyKey }) => {
      const found = await this.gateway.lookUpReservation(caller, key, idempotencyKey);
      if (found.type === 'Unavailable') throw new ProblemError(READ_UNAVAILABLE);
      return found.type === 'Reservation' ? found.idempotency.fingerprint : null;
    });
    return { fingerprints: await Promise.all(fingerprints) };
  }
}
