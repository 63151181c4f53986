import type { Row } from '@tocsin/domain';
import { FULL_FRAME_BYTES, rowCodec } from '@tocsin/formats';
import { OffsetOutOfRangeError, persist } from '@tocsin/log';
import type { PartitionStore } from '@tocsin/store';
import { messageOf, Notifier, OperatorError } from '@tocsin/system';
import { decisionContextAt } from './decision-context';
import { InboxIntake } from './owner/inbox-intake';
import { Jobs } from './owner/jobs';
import {
  type PartitionContext,
  partitionContext,
  type ProcessorContext,
} from './partition-context';
import { DEFAULT_BATCHING } from './processor-settings';
import { Follower } from './replica/follower';
import { type FailureListener, FrameDraft } from './replica/frame-draft';
import { Replica } from './replica/replica';

/** A running cluster may trim the log under a reader that it does not know of. */
const MAX_TRIES = 5;

/**
 * A partition's rows with every accepted input and job carried out, read from the log alone. It
 * writes nothing to the log, so it needs no processor and disturbs none. It erases the partition
 * from the store, so give it a temporary one.
 */
export async function* settledRows(
  processorContext: ProcessorContext,
  partition: number,
  signal: AbortSignal,
): AsyncGenerator<Row[]> {
  const context = partitionContext(processorContext, partition, signal);
  const { settings, store } = context;
  for (let tries = 1; ; tries++) {
    await store.clear();
    try {
      await settle(context);
      break;
    } catch (error) {
      if (!(error instanceof OffsetOutOfRangeError) || tries === MAX_TRIES) throw error;
    }
  }

  yield* storedRows(store, settings.batching.pageRows);
  await store.clear();
}

/** All of a partition's rows as the store has them, a page at a time. */
export async function* storedRows(
  store: PartitionStore,
  pageRows = DEFAULT_BATCHING.pageRows,
): AsyncGenerator<Row[]> {
  const limit = { count: pageRows, bytes: FULL_FRAME_BYTES };
  for (let lastKey: string | undefined = ''; lastKey !== undefined;) {
    const { rows: page } = await store.rowsAfter(lastKey, limit);
    yield page.map(({ value }) => rowCodec.decode(value));
    lastKey = page.at(-1)?.key;
  }
}

async function settle(context: PartitionContext): Promise<void> {
  const { clock, inbox, log, signal } = context;
  const inboxEnd = await persist(clock, signal, () => log.endOffset(inbox));
  const notifier = new Notifier();
  const replica = await Replica.open(context);
  const follower = new Follower(context, replica, notifier);
  await follower.catchUp().finally(() => follower.close());

  // These frames go to no journal, so each change is final at once.
  const onChange = (): void => replica.rows.endFrame();
  const onFailure: FailureListener = ({ type }, error) => {
    throw new OperatorError(
      `Cannot decide a waiting ${type} in partition ${inbox.partition} (${messageOf(error)}). Let a processor carry it out first.`,
      { cause: error },
    );
  };
  const newDraft = (): FrameDraft =>
    new FrameDraft(
      replica.rows,
      decisionContextAt(clock.now(), context),
      context.format.version,
      onChange,
      onFailure,
    );
  const intake = new InboxIntake(context, replica.checkpoint.inbox, notifier.notify);
  try {
    while (intake.position.offset < inboxEnd) {
      if (!intake.hasInputs) await notifier.wait(clock);
      await intake.fill(newDraft());
      await replica.flushIfDue();
    }
  } finally {
    intake.close();
  }

  const jobs = new Jobs(context, replica);
  await jobs.load();
  while (jobs.haveWork) {
    signal.throwIfAborted();
    await jobs.readAhead();
    await jobs.advance(newDraft());
    await replica.flushIfDue();
  }
  await replica.flush();
}
