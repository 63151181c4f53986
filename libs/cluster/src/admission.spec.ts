import { deferred, sleep } from '@tocsin/system';
import { ManualClock } from '@tocsin/system/testing';
import { Admission, ADMIT_WITHIN_MS, DEFAULT_ADMISSION } from './admission';
import { InboxProgress, TAKEOVER_MS } from './inbox-progress';
import { ANSWER_WITHIN_MS } from './owner-questions';

let clock, admission, admitted, refused;
beforeEach(() => {
  clock = new ManualClock();
  [admitted, refused] = [[], []];
});

/** Requests of 1,000 inputs each, unless it says otherwise. */
async function post(sender, requests, inputs = 1000, onAdmitted = () => undefined) {
  for (let made = 0; made < requests; made++) {
    void admission.admit(sender, inputs * 300).then((isAdmitted) => {
      (isAdmitted ? admitted : refused).push(sender);
      if (!isAdmitted) return;
      onAdmitted();
      admission.count(sender, inputs, inputs);
    });
    await clock.advance(0);
  }
}

describe('with owners that confirm when the test says', () => {
  let confirmations;
  beforeEach(() => {
    confirmations = [];
    const confirm = () => confirmations[confirmations.push(deferred()) - 1].promise;
    admission = new Admission(clock, confirm, DEFAULT_ADMISSION);
  });
  const confirmNext = async () => {
    confirmations.shift().resolve();
    await clock.advance(0);
  };

  it('lets a window through, and then one request for each that is applied', async () => {
    await post('flooder', 32);
    expect(admitted).toHaveLength(4);
    await confirmNext();
    expect(admitted).toHaveLength(5);
  });

  it("puts another's batch first in line, and does not make its lone registers wait", async () => {
    await post('flooder', 32);
    await post('shop', 1);
    await post('bank', 3, 1);
    await confirmNext();
    await confirmNext();
    expect(admitted.slice(4, 8)).toEqual(['bank', 'bank', 'bank', 'shop']);
  });

  it('shares one window among many flooders', async () => {
    for (let flooder = 0; flooder < 20; flooder++) await post(`flooder-${flooder}`, 2);
    expect(admitted).toHaveLength(4);
    for (let round = 0; round < 36; round++) await confirmNext();
    expect(new Set(admitted.slice(0, 25)).size).toBe(20);
    expect(admitted).toHaveLength(40);
  });

  it('narrows the window while the owners lag', async () => {
    await post('flooder', 32);
    await clock.advance(201);
    for (let round = 0; round < 2; round++) await confirmNext();
    expect(admitted).toHaveLength(4);
    await confirmNext();
    expect(admitted).toHaveLength(5);
  });

  it('counts large inputs as several', () => {
    admission.count('flooder', 100, 16 * 1024 * 1024);
    const turn = admission.admit('flooder', 0);
    return expect(Promise.race([turn, 'waiting'])).resolves.toBe('waiting');
  });

  it('refuses a request whose turn does not come', async () => {
    await post('flooder', 6);
    await clock.advance(ADMIT_WITHIN_MS - 1);
    expect(refused).toEqual([]);
    await clock.advance(1);
    expect(refused).toEqual(['flooder', 'flooder']);
  });

  it('asks the owners nothing about a trickle', async () => {
    await post('shop', 100, 1);
    expect([admitted.length, confirmations.length]).toEqual([100, 0]);
  });
});

describe('with an owner that does not confirm', () => {
  const silence = () => sleep(clock, ANSWER_WITHIN_MS);
  let survey, flood, hasProcessors;
  beforeEach(() => {
    hasProcessors = false;
    const owners = { hasApplied: silence, survey: () => survey() };
    const progress = new InboxProgress(clock, owners, async () => hasProcessors);
    admission = new Admission(clock, progress.confirm, DEFAULT_ADMISSION);
    flood = () => post('flooder', 32, 1000, () => progress.note(0, { logged: Promise.resolve(7) }));
  });

  it('slows and then refuses a flood, if the owner is only behind', async () => {
    survey = async () => ({ type: 'Surveyed' });
    await flood();
    await clock.advance(ADMIT_WITHIN_MS);
    expect([admitted.length, refused.length]).toEqual([8, 24]);
  });

  it('slows a flood during a takeover, and not through a longer outage of the partition', async () => {
    [survey, hasProcessors] = [silence, true];
    const admittedOfFlood = async () => {
      admitted = [];
      await flood();
      await clock.advance(ADMIT_WITHIN_MS);
      return admitted.length;
    };
    for (let ms = 0; ms < TAKEOVER_MS; ms += ADMIT_WITHIN_MS) {
      expect(await admittedOfFlood()).toBeLessThanOrEqual(8);
    }
    await admittedOfFlood();
    expect(await admittedOfFlood()).toBe(32);
  });

  it('refuses nothing while there is no processor, and slows a flood again once there is', async () => {
    survey = silence;
    await flood();
    await clock.advance(ADMIT_WITHIN_MS);
    expect([admitted.length, refused.length]).toEqual([32, 0]);

    survey = async () => ({ type: 'Surveyed' });
    await clock.advance(ANSWER_WITHIN_MS);
    await flood();
    expect(admitted.length).toBeLessThan(40);
  });
});
