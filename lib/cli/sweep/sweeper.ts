import type { Ttl } from '../../core/ttl';
import type { DescribedGroup } from '../../operations/describe-group';
import { cutoffOf } from '../../operations/sweep/ages';
import { deleteStep, finishedCount, startDeletion } from '../../operations/sweep/deletion';
import type { OnlineRecords } from '../../operations/sweep/online-records';
import { ListingExpiredError, scanStep, startScan } from '../../operations/sweep/scan';
import { withProgress } from '../progress';
import { FORMAT_VERSION } from '../resumable/checkpoint';
import type { StepRunner } from '../resumable/step-runner';
import { migrateFormat1 } from './format-1';
import {
  checkHeader,
  headerOf,
  journalIn,
  startDeletingScan,
  type SweepCheckpoint,
  type SweepState,
} from './sweep-checkpoint';

/** Records a second, unless the group's capacity or the user sets another rate. */
export const DEFAULT_RATE = 1_000;

export interface SweeperProps {
  readonly group: DescribedGroup;
  readonly records: OnlineRecords;
  readonly runner: StepRunner;
  readonly limit: Ttl;
  readonly rate?: number;
  /** Without one, the sweep can only count. */
  readonly checkpoint?: SweepCheckpoint;
  /** Says that an enforcer's limit for the group is, or may be, in its waiting period. */
  readonly waitingNote?: string;
}

/** One sweep of one group, from its start or from its checkpoint. */
export class Sweeper {
  public state: SweepState;
  public isResumed = false;

  public constructor(public readonly props: SweeperProps) {
    this.state = this.newState();
  }

  /** Takes up the sweep in the checkpoint, or starts the checkpoint. */
  public restore(): void {
    const { checkpoint, group } = this.props;
    if (!checkpoint) return;
    const wanted = headerOf(group, this.state.scan);
    const saved = checkpoint.readHeader();
    if (!saved) return checkpoint.start(wanted);
    checkHeader(checkpoint, saved, wanted);
    if (saved.formatVersion !== FORMAT_VERSION) migrateFormat1(checkpoint, saved);
    this.state = checkpoint.resume() ?? { scan: startDeletingScan(saved.olderThanSeconds, saved.startedAt) };
    this.isResumed = true;
  }

  /** Counts the records by age, and writes the old ones to the checkpoint. */
  public async scan(): Promise<void> {
    try {
      await this.scanToEnd();
    } catch (error) {
      if (!(error instanceof ListingExpiredError)) throw error;
      // AWS doesn't say how long a listing's token lasts. Nothing has been deleted yet, so nothing is lost.
      this.state = this.newState();
      this.isResumed = false;
      this.props.checkpoint?.start(headerOf(this.props.group, this.state.scan));
      await this.scanToEnd();
    }
  }

  /** Deletes the old records that the scan found. */
  public async delete(checkpoint: SweepCheckpoint): Promise<void> {
    const { records, runner, group } = this.props;
    const { scan, deletion: start = startDeletion(cutoffOf(scan)) } = this.state;
    const journal = journalIn(checkpoint, scan);
    const rate = this.rateFor(group.ThroughputConfig?.ProvisionedWriteCapacityUnits);
    await withProgress('Deleting', scan.journaled, (show) => {
      show(finishedCount(start));
      return runner.run(start, {
        step: (state, context, onProgress) => deleteStep(state, { records, journal, rate, onProgress }, context),
        onState: (deletion) => {
          this.state = { scan, deletion };
          show(finishedCount(deletion));
        },
        save: (deletion) => checkpoint.save({ scan, deletion }),
      });
    });
  }

  private async scanToEnd(): Promise<void> {
    const { records, runner, group, checkpoint } = this.props;
    const journal = checkpoint && journalIn(checkpoint, this.state.scan);
    const rate = this.rateFor(group.ThroughputConfig?.ProvisionedReadCapacityUnits);
    // A chunk for each page, so that the scan can be saved after any page.
    const options = { records, journal, rate, chunkSize: 1 };
    await withProgress('Records read', undefined, (show) =>
      runner.run(this.state.scan, {
        step: (state, context, onProgress) => scanStep(state, { ...options, onProgress }, context),
        onState: (scan) => {
          this.state = { scan };
          show(scan.counts.scanned);
        },
        save: (scan) => checkpoint?.save({ scan }),
      }),
    );
  }

  private newState(): SweepState {
    const { checkpoint, limit, runner } = this.props;
    const limitSeconds = limit.toSeconds();
    const startedAt = Math.floor(runner.clock.now() / 1_000) * 1_000;
    return { scan: checkpoint ? startDeletingScan(limitSeconds, startedAt) : startScan({ limitSeconds, startedAt }) };
  }

  /** A provisioned group keeps half of its capacity for its users. */
  private rateFor(capacity: number | undefined): number {
    const { rate, group } = this.props;
    const isProvisioned = group.ThroughputConfig?.ThroughputMode === 'Provisioned';
    return rate ?? (isProvisioned && capacity ? Math.min(DEFAULT_RATE, capacity / 2) : DEFAULT_RATE);
  }
}
