import { join } from 'node:path';
import type { Position } from '../group';
import type { TopicPartition } from '../log';
import { BlockFile, replaceFile } from './block-file';
import type { Disk } from './disk';
import { MAX_COMMIT_BYTES } from './format';
import { GroupCommit } from './group-commit';

const POSITIONS_FILE = 'positions';

interface Entry extends TopicPartition, Position {
  readonly group: string;
}

/** Every group's committed positions: a file of JSON lines in blocks, where the last line wins. */
export class Positions {
  private readonly commits = new GroupCommit<string>((lines) => this.save(lines), MAX_COMMIT_BYTES);
  private rewrittenBytes = 0;

  private constructor(
    private readonly disk: Disk,
    private file: BlockFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  static async create(disk: Disk): Promise<void> {
    await replaceFile(pathIn(disk), 'positions', []);
  }

  static async load(disk: Disk): Promise<Positions> {
    const entries = new Map<string, Entry>();
    const file = await BlockFile.recover(pathIn(disk), 'positions', disk.host.logger, ({ body }) =>
      apply(entries, body),
    );
    return new Positions(disk, file, entries);
  }

  async get(group: string, partition: TopicPartition): Promise<Position | undefined> {
    // A member that has just left may have a commit under way, which its successor must see.
    await this.commits.settled();
    const entry = this.entries.get(keyOf(group, partition));
    return entry && { offset: entry.offset, metadata: entry.metadata };
  }

  commit(group: string, partition: TopicPartition, { offset, metadata }: Position): Promise<void> {
    const line = lineOf({ group, ...partition, offset, metadata });
    return this.commits.submit(line, Buffer.byteLength(line));
  }

  async close(): Promise<void> {
    await this.commits.settled();
    await this.file.close();
  }

  private async save(lines: readonly string[]): Promise<void> {
    const body = Buffer.from(lines.join(''));
    await this.disk.change(async () => {
      // Waiting for the file to double keeps rewriting cheap however many positions are live.
      const limitBytes = Math.max(this.disk.limits.positionsBytes, 2 * this.rewrittenBytes);
      if (this.file.size >= limitBytes) await this.rewrite();
      await this.file.append(body);
    });
    apply(this.entries, body);
  }

  private async rewrite(): Promise<void> {
    const bodies = [...this.entries.values()].map((entry) => Buffer.from(lineOf(entry)));
    await this.file.close();
    this.file = await BlockFile.create(pathIn(this.disk), 'positions', bodies);
    this.rewrittenBytes = this.file.size;
  }
}

function pathIn(disk: Disk): string {
  return join(disk.directory, POSITIONS_FILE);
}

function keyOf(group: string, { topic, partition }: TopicPartition): string {
  // A topic's name has no slash, so no two keys run together.
  return `${topic}/${partition}/${group}`;
}

function lineOf(entry: Entry): string {
  return `${JSON.stringify(entry)}\n`;
}

function apply(entries: Map<string, Entry>, body: Buffer): void {
  for (const line of body.toString().trimEnd().split('\n')) {
    const entry = JSON.parse(line) as Entry;
    entries.set(keyOf(entry.group, entry), entry);
  }
}
