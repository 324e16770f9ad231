import { appendFileSync, chmodSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { formatLine, readLines, type Line } from './checkpoint-lines';

export const FORMAT_VERSION = 2;
export const OWNER_ONLY = 0o600;
const FIRST_TAIL_BYTES = 16_384;

/** The checkpoint can't be used. The message for this error must not tell the user to run the same command again. */
export class CheckpointError extends Error {}

export function cannotWrite(cause: unknown): Error {
  return new Error(`The checkpoint can't be written. Pass another --checkpoint. (${(cause as Error).message})`, {
    cause,
  });
}

export type CheckpointFile = Pick<Checkpoint<object, unknown>, 'path' | 'exists' | 'remove'>;

/**
 * The file in which a long command keeps its place. It is JSON lines: a header, then states and chunks of items.
 *
 * Resuming reads only the header and the last state, and drops what a crash left after that. Each line has a checksum
 * and its own byte offset, so an edited line is never acted on. The caller holds the lock: see `withCheckpoint`.
 */
export class Checkpoint<Header extends object, State, Item = never> {
  /** The end of the last line that counts. */
  private end = 0;

  /** `command` names the kind of checkpoint, such as `sweep`. */
  public constructor(
    public readonly path: string,
    private readonly command: string,
  ) {}

  /** Undefined for an empty file. It changes nothing, so the caller can still refuse the file. */
  public readHeader(): (Header & { readonly formatVersion: number }) | undefined {
    const [first] = readLines(this.path);
    if (!first) return undefined;
    const { format, formatVersion } = first.members;
    if (format !== `feature-ttl-${this.command}`) {
      throw new CheckpointError(
        `${this.path} is not a checkpoint of ${this.command} in UTF-8. Pass another --checkpoint.`,
      );
    }
    if (formatVersion !== 1 && formatVersion !== FORMAT_VERSION) {
      throw this.error('is from another version of feature-ttl');
    }
    if (!first.isIntact) throw this.damagedAt(1);
    return first.members as Header & { formatVersion: number };
  }

  /** Empties the file, and writes the header. */
  public start(header: Header): void {
    this.end = 0;
    this.restrict();
    this.write({ ...header, format: `feature-ttl-${this.command}`, formatVersion: FORMAT_VERSION });
  }

  /** The last state that was saved, if any. Later writes follow it. */
  public resume(): State | undefined {
    let last = this.findLastState();
    if (!last || !isInPlace(last)) {
      this.replace((copy) => this.copyLinesTo(copy));
      last = this.findLastState();
    }
    this.restrict();
    const [header] = readLines(this.path);
    this.end = (last ?? header)?.end ?? 0;
    return last?.members.state as State | undefined;
  }

  public save(state: State): void {
    this.write({ state });
  }

  /** Adds a chunk, which counts once a state is saved after it. Returns the position that follows it. */
  public append(items: readonly Item[]): number {
    this.write({ items });
    return this.end;
  }

  /** The first chunk from `position` on. The caller knows from its state that there is one. */
  public read(position: number): { items: readonly Item[]; next: number } {
    this.checkedSize();
    for (const line of readLines(this.path, position)) {
      if (!line.isIntact || line.members.at !== line.start) break;
      if ('items' in line.members) return { items: line.members.items as Item[], next: line.end };
    }
    throw this.error('was edited or is damaged');
  }

  /** Replaces the file in one step with what `fill` writes. If `fill` throws, the file stays as it is. */
  public replace(fill: (copy: Checkpoint<Header, State, Item>) => void): void {
    const copy = new Checkpoint<Header, State, Item>(`${this.path}.partial`, this.command);
    try {
      copy.remove();
      writeFileSync(copy.path, '', { mode: OWNER_ONLY, flag: 'wx' });
      fill(copy);
      renameSync(copy.path, this.path);
    } finally {
      copy.remove();
    }
  }

  public get exists(): boolean {
    return statSync(this.path, { throwIfNoEntry: false }) !== undefined;
  }

  public remove(): void {
    rmSync(this.path, { force: true });
  }

  /** An error about this file, with the fix that is always safe. */
  public error(problem: string): Error {
    return new CheckpointError(`${this.path} ${problem}. Pass another --checkpoint, or delete the file to start over.`);
  }

  public damagedAt(entry: number): Error {
    return this.error(`is damaged at entry ${entry}`);
  }

  private write(members: object): void {
    const hasLeftovers = this.checkedSize() > this.end;
    const separator = this.end === 0 ? '' : '\n';
    const text = separator + formatLine({ ...members, at: this.end + separator.length });
    try {
      if (hasLeftovers) truncateSync(this.path, this.end);
      appendFileSync(this.path, text, { mode: OWNER_ONLY });
    } catch (error) {
      throw cannotWrite(error);
    }
    this.end += Buffer.byteLength(text);
  }

  /** Lines that were added to a deleted or emptied file would have no header, and would block later runs. */
  private checkedSize(): number {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? -1;
    if (size >= this.end) return size;
    this.remove();
    throw new CheckpointError(`${this.path} was deleted or emptied while in use. Run the same command to start over.`);
  }

  private restrict(): void {
    try {
      if (this.exists) chmodSync(this.path, OWNER_ONLY);
    } catch (error) {
      throw cannotWrite(error);
    }
  }

  private findLastState(): Line | undefined {
    const { size } = statSync(this.path);
    for (let tail = FIRST_TAIL_BYTES; ; tail *= 4) {
      let last: Line | undefined;
      for (const line of readLines(this.path, Math.max(0, size - tail))) {
        if (line.isIntact && 'state' in line.members) last = line;
      }
      if (last || tail >= size) return last;
    }
  }

  /** Puts each line back at its offset, after an editor has changed line breaks or spacing. It refuses other edits. */
  private copyLinesTo(copy: Checkpoint<Header, State, Item>): void {
    let entry = 0;
    let isCutShort = false;
    for (const { members, isIntact } of readLines(this.path)) {
      // Only the last line can have been cut short by a crash.
      if (isCutShort) throw this.damagedAt(entry);
      entry++;
      isCutShort = !isIntact;
      if (isCutShort) continue;
      if (members.at !== (copy.end === 0 ? 0 : copy.end + 1)) throw this.damagedAt(entry);
      copy.write(members);
    }
  }
}

function isInPlace({ members, start, end }: Line): boolean {
  return members.at === start && Buffer.byteLength(formatLine(members)) === end - start;
}
