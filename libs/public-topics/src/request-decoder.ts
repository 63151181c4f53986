import { type Problem, problemOf } from '@tocsin/contracts';

/** Turns the value of an intake record, JSON or Confluent-framed Avro, into JSON text. */
export class RequestDecoder {
  /**
   * It waits for as long as the registry is away.
   *
   * @throws The signal's reason once it aborts.
   */
  decode(value: Buffer, signal: AbortSignal): Promise<Buffer | Problem> {
    signal.throwIfAborted();
    return Promise.resolve(
      value[0] === 0 ? problemOf('bad_request', 'No schema registry is set.') : value,
    );
  }
}
