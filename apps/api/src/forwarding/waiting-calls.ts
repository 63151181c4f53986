const MIB = 1024 * 1024;

/** What may wait for one other region in one API instance. Bytes are those of request bodies. */
export const MAX_WAITING = {
  ofOneCaller: { calls: 500, bytes: 32 * MIB },
  inAll: { calls: 2000, bytes: 64 * MIB },
};

interface Load {
  calls: number;
  bytes: number;
}

const hasRoom = (load: Load, bytes: number, limit: Load): boolean =>
  load.calls < limit.calls && load.bytes + bytes <= limit.bytes;

/** Bounds the sockets and the memory that a region which hangs can tie up here. */
export class WaitingCalls {
  private readonly all: Load = { calls: 0, bytes: 0 };
  private readonly byCaller = new Map<string | null, Load>();

  /** Undefined if there is no room. Otherwise call the result once, when the wait is over. */
  enter(caller: string | null, bytes: number): (() => void) | undefined {
    const own = this.byCaller.get(caller) ?? { calls: 0, bytes: 0 };
    if (!hasRoom(own, bytes, MAX_WAITING.ofOneCaller)) return undefined;
    if (!hasRoom(this.all, bytes, MAX_WAITING.inAll)) return undefined;
    const count = (calls: 1 | -1): void => {
      for (const load of [own, this.all]) {
        load.calls += calls;
        load.bytes += calls * bytes;
      }
    };
    this.byCaller.set(caller, own);
    count(1);
    return () => {
      count(-1);
      if (own.calls === 0) this.byCaller.delete(caller);
    };
  }
}
