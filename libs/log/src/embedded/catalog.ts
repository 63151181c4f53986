import { join } from 'node:path';
import type { TopicPartition } from '../log';
import { replaceFile } from './block-file';
import { BAD_BLOCK, openExisting, readBlocks } from './block-reader';
import type { Disk } from './disk';
import { damaged, FILE_HEADER_BYTES } from './format';
import { GroupCommit } from './group-commit';

export const CATALOG_FILE = 'catalog';

export interface Extent {
  readonly startOffset: number;
  /** Each segment's first offset, rising. The last is the one being written. */
  readonly segments: readonly number[];
}

type Topics = Map<string, readonly Extent[]>;

/**
 * Which topics, partitions and segments exist, and where each partition starts. Without it a lost
 * segment would look like a trimmed or a shorter log. It is replaced whole at each change.
 */
export class Catalog {
  private readonly edits = new GroupCommit<(draft: Topics) => void>((edits) => this.save(edits));

  private constructor(
    private readonly disk: Disk,
    private topics: Topics,
  ) {}

  static async create(disk: Disk): Promise<Catalog> {
    await write(disk, new Map());
    return new Catalog(disk, new Map());
  }

  static async load(disk: Disk): Promise<Catalog> {
    const path = join(disk.directory, CATALOG_FILE);
    const handle = await openExisting(path, 'catalog', 'r');
    try {
      const { size } = await handle.stat();
      const [block] = await readBlocks(handle, FILE_HEADER_BYTES, size);
      if (block?.endPosition !== size) throw damaged(path, FILE_HEADER_BYTES, BAD_BLOCK);
      return new Catalog(disk, new Map(JSON.parse(block.body.toString()) as [string, Extent[]][]));
    } finally {
      await handle.close();
    }
  }

  /** Zero for a topic that does not exist. */
  partitionCount(topic: string): number {
    return this.topics.get(topic)?.length ?? 0;
  }

  /** Like every reading of the catalog, it shows only what is durable. */
  extent(partition: TopicPartition): Extent {
    return extentIn(this.topics, partition);
  }

  /** Lists more partitions, whose first segments must be on disk already. */
  grow(topic: string, partitions: number): Promise<void> {
    return this.edits.submit((draft) => {
      const extents = [...(draft.get(topic) ?? [])];
      while (extents.length < partitions) extents.push({ startOffset: 0, segments: [0] });
      draft.set(topic, extents);
    });
  }

  /** Changes a partition's extent, and drops the segments that then lie wholly before its start. */
  update(partition: TopicPartition, change: (extent: Extent) => Extent): Promise<void> {
    return this.edits.submit((draft) => {
      const { startOffset, segments } = change(extentIn(draft, partition));
      const kept = segments.slice(segments.findLastIndex((base) => base <= startOffset));
      const extents = draft.get(partition.topic) ?? [];
      draft.set(
        partition.topic,
        extents.with(partition.partition, { startOffset, segments: kept }),
      );
    });
  }

  private async save(edits: readonly ((draft: Topics) => void)[]): Promise<void> {
    const draft = new Map(this.topics);
    for (const edit of edits) edit(draft);
    await this.disk.change(() => write(this.disk, draft));
    this.topics = draft;
  }
}

async function write(disk: Disk, topics: Topics): Promise<void> {
  const body = Buffer.from(JSON.stringify([...topics]));
  await replaceFile(join(disk.directory, CATALOG_FILE), 'catalog', [body]);
}

function extentIn(topics: Topics, { topic, partition }: TopicPartition): Extent {
  const extent = topics.get(topic)?.[partition];
  if (extent === undefined) throw new Error(`Expected ${topic}[${partition}] in the catalog`);
  return extent;
}
