import { DEFAULT_CALLER_SETTINGS, OPEN_QUEUE } from '@tocsin/domain';
import { CONTROL_LIMITS, controlFormat } from '@tocsin/formats';
import { LogUnavailableError, recordsBetween } from '@tocsin/log';
import { deferred, OperatorError, systemClock } from '@tocsin/system';
import { testHost } from '@tocsin/system/testing';
import { ControlTopic } from './control-topic';
import { ControlLimitError, IntakeTopicError, UnknownCallerError } from './errors';
import { Sealer } from './sealer';
import { startTestControl, TEST_CLUSTER_SECRET } from './testing';

const settings = { ...DEFAULT_CALLER_SETTINGS, allowedUrls: ['https://shop.example/'] };
const configured = {
  id: 'dev',
  apiKey: 'tk_configured',
  signingSecret: 'whsec_YmFzZQ==',
  settings,
};

let rig, control, log, topic, aheadMs, failed;
beforeEach(async () => {
  aheadMs = 0;
  failed = deferred();
  const clock = { ...systemClock, now: () => Date.now() + aheadMs };
  rig = await startTestControl({ configured, host: testHost({ clock, fail: failed.resolve }) });
  ({ control } = rig);
  ({ log } = rig.context);
  topic = rig.context.topics.control;
  await control.putCaller('shop', settings);
});
afterEach(() => rig.close());

describe('callers', () => {
  it('are known to a process that starts later, and to one that is running', async () => {
    const other = await rig.another();
    expect(other.caller('shop')).toEqual(settings);
    const heard = deferred();
    other.subscribe(heard.resolve);
    expect(await control.putCaller('bank', settings)).toEqual({ created: true });
    await heard.promise;
    expect(other.callers()).toEqual(['bank', 'shop']);
  });

  it('are created once, with one secret, when two processes race', async () => {
    const other = await rig.another();
    const answers = await Promise.all(
      [control, control, other].map((each) => each.putCaller('bank', settings)),
    );
    expect(answers.filter(({ created }) => created)).toHaveLength(1);
    expect(control.signingSecrets('bank')).toHaveLength(1);
    expect(other.signingSecrets('bank')).toEqual(control.signingSecrets('bank'));
  });

  it('must exist before they have keys, secrets or queues', async () => {
    await expect(control.issueKey('nobody')).rejects.toThrow(UnknownCallerError);
    await expect(control.rotateSigningSecret('nobody', 0)).rejects.toThrow(UnknownCallerError);
    await expect(control.configureQueue('nobody', 'q', {})).rejects.toThrow(UnknownCallerError);
  });
});

describe('an intake topic', () => {
  const bound = (...intakeTopics) => ({
    ...settings,
    kafkaIntake: true,
    outcomes: true,
    intakeTopics,
  });

  it('goes to one of two callers that race for it', async () => {
    const other = await rig.another();
    const answers = await Promise.allSettled([
      control.putCaller('shop', bound('in')),
      other.putCaller('bank', bound('in')),
    ]);
    expect(answers.flatMap(({ reason }) => reason ?? [])).toEqual([expect.any(IntakeTopicError)]);
    const winner = answers[0].status === 'fulfilled' ? 'shop' : 'bank';
    const later = await rig.another();
    expect([...later.intakeTopics()]).toEqual([['in', winner]]);
    expect(later.caller(winner)).toEqual(bound('in'));
  });

  it('is ours while it is bound, and is free for another caller afterwards', async () => {
    await control.putCaller('shop', bound('in', 'kept'));
    expect(['in', 'tocsin.new', 'orders'].map((name) => control.isOurTopic(name))).toEqual([
      true,
      true,
      false,
    ]);
    await expect(control.putCaller('bank', bound('in'))).rejects.toMatchObject({ holder: 'shop' });
    expect(control.caller('bank')).toBeUndefined();

    await control.putCaller('shop', bound('kept'));
    expect(control.isOurTopic('in')).toBe(false);
    await control.putCaller('bank', bound('in'));
    expect(Object.fromEntries(control.intakeTopics())).toEqual({ kept: 'shop', in: 'bank' });
  });

  it("is never one of Tocsin's own", async () => {
    await expect(control.putCaller('shop', bound('tocsin.requests'))).rejects.toMatchObject({
      topic: 'tocsin.requests',
      holder: null,
    });
    expect(control.intakeTopics().size).toBe(0);
  });
});

describe('keys', () => {
  it('work until they are revoked, which only their own caller can do', async () => {
    const { keyId, apiKey } = await control.issueKey('shop');
    expect(control.keys('shop')).toEqual([{ keyId, createdAt: expect.any(Number), label: null }]);
    expect(await control.revokeKey('dev', keyId)).toBe(false);
    expect(control.callerOfKey(apiKey)).toBe('shop');
    expect(await control.revokeKey('shop', keyId)).toBe(true);
    expect(control.callerOfKey(apiKey)).toBeUndefined();
    expect((await rig.another()).callerOfKey(apiKey)).toBeUndefined();
  });

  it('stay within their limit when requests race', async () => {
    const length = CONTROL_LIMITS.keysPerCaller + 2;
    const answers = await Promise.allSettled(
      Array.from({ length }, () => control.issueKey('shop')),
    );
    expect(answers.flatMap(({ reason }) => reason ?? [])).toEqual([
      expect.any(ControlLimitError),
      expect.any(ControlLimitError),
    ]);
    expect(control.keys('shop')).toHaveLength(CONTROL_LIMITS.keysPerCaller);
  });
});

it.each(['shop', 'dev'])(
  'signs for %s with both secrets until the overlap ends',
  async (caller) => {
    const [old] = control.signingSecrets(caller);
    const fresh = await control.rotateSigningSecret(caller, 60_000);
    expect(control.signingSecrets(caller)).toEqual([fresh, old]);
    aheadMs = 60_000;
    expect(control.signingSecrets(caller)).toEqual([fresh]);
    const sudden = await control.rotateSigningSecret(caller, 0);
    aheadMs = 0;
    expect(control.signingSecrets(caller)).toEqual([sudden]);
  },
);

it('keeps racing changes to different fields of a queue, and appends no repeat', async () => {
  await Promise.all([
    control.configureQueue('shop', 'mail', { paused: true }),
    control.configureQueue('shop', 'mail', { ratePerSecond: 0.5 }),
  ]);
  const end = await log.endOffset(topic);
  expect(await control.configureQueue('shop', 'mail', { paused: true })).toEqual({
    ratePerSecond: 0.5,
    concurrency: null,
    paused: true,
  });
  await control.putCaller('shop', settings);
  expect(await log.endOffset(topic)).toBe(end);
  expect(control.queue('dev', 'mail')).toBe(OPEN_QUEUE);
});

it('lays events over the configured caller, which goes when it is no longer configured', async () => {
  const { apiKey } = await control.issueKey('dev');
  expect((await rig.another()).callerOfKey(apiKey)).toBeUndefined();
  const changed = { ...settings, jitterMs: 5 };
  expect(await control.putCaller('dev', changed)).toEqual({ created: false });
  expect(control.caller('dev')).toEqual(changed);
  expect(control.callerOfKey(configured.apiKey)).toBe('dev');
  expect(control.signingSecrets('dev')).toEqual([configured.signingSecret]);
});

it('writes no key or secret in the clear', async () => {
  const { apiKey } = await control.issueKey('dev');
  await control.rotateSigningSecret('dev', 60_000);
  const range = [0, await log.endOffset(topic)];
  let written = '';
  for await (const { value } of recordsBetween(log, topic, range, new AbortController().signal)) {
    written += value.toString('latin1');
  }
  expect(written).toContain('shop');
  for (const secret of [apiKey, configured.apiKey, 'whsec_']) expect(written).not.toContain(secret);
});

describe('cluster secrets', () => {
  it('stop a process that lacks one, and it leaves no trace', async () => {
    await expect(rig.another({ sealer: new Sealer('mistyped') })).rejects.toThrow(
      /TOCSIN_PREVIOUS_CLUSTER_SECRETS/,
    );
    await expect(rig.another()).resolves.toBeDefined();
  });

  it('can be changed, after which both are needed', async () => {
    const header = control.sealHeader('shop', 'Bearer 7');
    const next = await rig.another({ sealer: new Sealer('next', [TEST_CLUSTER_SECRET]) });
    expect(next.signingSecrets('shop')).toEqual(control.signingSecrets('shop'));
    expect(next.openHeader('shop', header)).toBe('Bearer 7');
    await expect(rig.another()).rejects.toThrow(OperatorError);
  });
});

describe('with a log that is away', () => {
  const away = new LogUnavailableError('away');

  it('makes one try at an append', async () => {
    const append = jest.spyOn(log, 'append').mockRejectedValue(away);
    await expect(control.issueKey('shop')).rejects.toThrow(LogUnavailableError);
    expect(append).toHaveBeenCalledTimes(1);
    expect(control.keys('shop')).toEqual([]);
  });

  it('goes on answering reads, and writes nothing on a stale view', async () => {
    jest.spyOn(log, 'endOffset').mockRejectedValue(away);
    expect(await control.catchUp()).toBe(false);
    await expect(control.putCaller('shop', settings)).rejects.toThrow(LogUnavailableError);
    expect(control.caller('shop')).toEqual(settings);
  });

  it('gives up a catch-up that gets no answer', async () => {
    jest.spyOn(log, 'endOffset').mockReturnValue(deferred().promise);
    expect(await control.catchUp()).toBe(false);
  });
});

it('asks the log once for a flood of catch-ups', async () => {
  const endOffset = jest.spyOn(log, 'endOffset');
  const answers = await Promise.all(Array.from({ length: 1000 }, () => control.catchUp()));
  expect(answers).not.toContain(false);
  expect(endOffset).toHaveBeenCalledTimes(1);
});

describe('records', () => {
  it('are passed over if they are stray or cut short', async () => {
    await log.append(topic, [
      { value: Buffer.from('hello') },
      { value: controlFormat.headerIn(1) },
    ]);
    expect(await control.putCaller('bank', settings)).toEqual({ created: true });
  });

  it('stop the process if a later release wrote them', async () => {
    await log.append(topic, [{ value: Buffer.from('c3010102030405060708', 'hex') }]);
    expect(await failed.promise).toBeInstanceOf(OperatorError);
    await expect(rig.another()).rejects.toThrow(/this release does not know/);
  });

  it('must all be there', async () => {
    await log.trim(topic, 1);
    await expect(rig.another()).rejects.toThrow(/must be kept whole/);
  });
});

describe('the archive', () => {
  it('is known to every process, until it is retired, and keeps its first id', async () => {
    const other = await rig.another();
    expect(await other.hasArchive()).toBe(false);
    const [id, rival] = await Promise.all([control.keepForArchive(), other.keepForArchive()]);
    expect(rival).toBe(id);
    expect(await (await rig.another()).hasArchive()).toBe(true);

    const tool = new ControlTopic(rig.context);
    await tool.start(new AbortController().signal);
    await tool.switchArchive(false);
    await tool.stop();
    expect(await other.hasArchive()).toBe(false);
    expect(await control.keepForArchive()).toBe(id);
    expect(await other.hasArchive()).toBe(true);
  });
});
