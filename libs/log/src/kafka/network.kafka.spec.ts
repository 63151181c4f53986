import { testHost } from '@tocsin/system/testing';
import { testBrokers } from '../../../../test/kafka';
import { LogUnavailableError } from '../errors';
import { Network, parseAddress } from './network';
import { recordingLogger, watchRequests } from './testing/fixture';

const AWAY = 'A Kafka broker is not answering';
const BACK = 'A Kafka broker is back';

describe('the log lines about a broker that went away', () => {
  let lines, early, late, fate;
  const said = () => lines.map(({ message }) => message);
  const ask = (connection) => connection.request('Metadata', { topics: [] });
  const fail = (connection) => {
    fate = () => Promise.reject(new Error('no answer'));
    return expect(ask(connection)).rejects.toThrow(LogUnavailableError);
  };
  const succeed = (connection) => {
    fate = (send) => send();
    return ask(connection);
  };

  beforeEach(async () => {
    const [brokers, logger] = [testBrokers(), recordingLogger()];
    const network = new Network({ brokers }, testHost({ logger }));
    [early, late] = [0, 1].map(() => network.connection(parseAddress(brokers[0])));
    lines = logger.lines;
    watchRequests((_, send) => fate(send));
    await succeed(late);
    await fail(early);
    await succeed(early);
  });
  afterEach(() => [early, late].forEach((connection) => connection.close()));

  it('do not count a connection that notices the outage only after it is over', async () => {
    await fail(late);

    expect(said()).toEqual([AWAY, BACK]);
  });

  it('tell of a second outage', async () => {
    await succeed(late);
    await fail(late);

    expect(said()).toEqual([AWAY, BACK, AWAY]);
  });
});
