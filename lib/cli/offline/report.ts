import { reportTime, resultOf, type AgeBand } from '../../core/report';
import { ttlOfSeconds, type Ttl } from '../../core/ttl';
import type { DescribedGroup } from '../../operations/describe-group';
import { DELETE_THRESHOLD_PROPERTY } from '../../operations/offline/iceberg-table';
import type { History } from '../../operations/offline/inspect';
import { firstYoungDay, HOUR_MS } from '../../operations/offline/layout';
import { uriOf } from '../../operations/offline/location';
import { OFFLINE_MESSAGES } from '../../operations/offline/messages';
import { cutoffsOf, snapshotAgeSeconds } from '../../operations/offline/worst-case';
import type { Summary } from '../../engine/work';
import type { RetentionJob } from '../../operations/retention/store';
import { inWords } from '../../operations/retention/target-report';
import { Exit, ttlJson, type Outcome } from '../outcome';
import { count, formatNumber, table, toText } from '../terminal';

export interface OfflineResult {
  readonly group: DescribedGroup;
  readonly history: History;
  readonly limit: Ttl;
  readonly job: RetentionJob;
  readonly summary: Summary;
  /** The files of an Iceberg table that have no date in their path. */
  readonly undated: number;
  /** What the user has to know before deleting, other than findings. */
  readonly notes: readonly string[];
}

const BAR_WIDTH = 30;

/** What the user sees before typing the group's name. */
export function question(result: OfflineResult): string {
  const { history, summary, undated } = result;
  const action =
    history.format === 'Glue'
      ? [`About to delete ${count(summary.figures?.backlog ?? 0, 'object')}, with all of their versions.`]
      : [
          `About to delete the rows before ${cutoffOf(result)} from ${history.table?.database}.${history.table?.name}.`,
          ...(undated > 0
            ? [`That includes any such rows in ${count(undated, 'object')} with no date in the path.`]
            : []),
          `Athena will also set ${DELETE_THRESHOLD_PROPERTY} to 1, compact the table, and expire its snapshots that ` +
            `are older than ${ttlOfSeconds(snapshotAgeSeconds(history)).toString()}.`,
        ];
  const others = { ...summary, findings: summary.findings.filter(({ rule }) => rule !== 'offline-past-limit') };
  return toText([
    ...countLines(result),
    ...findingLines(others),
    ...noteLines(result),
    '',
    ...action,
    "That can't be undone. Type the group's name to go on: ",
  ]);
}

export function outcomeOf(result: OfflineResult, complete: boolean): Outcome {
  const { group, history, limit, job, summary } = result;
  const { figures, findings } = summary;
  const isDeleting = job.enforcedSeconds !== undefined;
  const hasFailed = findings.some(({ rule }) => rule === 'offline-statement-failed');
  return {
    exit: resultOf(findings) === 'pass' ? Exit.FINE : Exit.FINDINGS,
    json: {
      complete,
      mode: isDeleting ? 'delete' : 'count',
      store: 'offline',
      name: group.FeatureGroupName,
      arn: group.FeatureGroupArn,
      format: history.format,
      location: uriOf(history.location),
      olderThan: ttlJson(limit),
      cutoff: cutoffOf(result),
      old: figures?.counts.pastLimit,
      deleted: figures?.deleted,
      remaining: figures?.backlog,
      oldestEventTime: figures?.oldestEventTime ?? null,
      ages: figures?.ages,
      findings: inWords(OFFLINE_MESSAGES, findings),
      notes: result.notes,
    },
    text: toText([
      ...countLines(result),
      isDeleting
        ? `Gone from S3: ${count(figures?.deleted ?? 0, 'object')}.`
        : `Nothing was deleted.${figures?.backlog ? ' If the limit is right, add --delete.' : ''}`,
      ...(summary.isScanned ? [`Oldest history in S3: ${figures?.oldestEventTime ?? 'none'}.`] : []),
      ...findingLines(summary),
      ...noteLines(result),
    ]),
    error: hasFailed ? 'An Athena statement failed. Fix the cause, and sweep again.' : undefined,
  };
}

function countLines(result: OfflineResult): string[] {
  const { group, history, limit, summary } = result;
  const bands = summary.figures?.ages?.filter((band) => band.count > 0) ?? [];
  const most = Math.max(...bands.map((band) => band.count));
  const rows = bands.map((band) => [
    labelOf(band),
    formatNumber(band.count),
    band.overSeconds === null ? '' : 'old',
    '#'.repeat(Math.ceil((BAR_WIDTH * band.count) / most)),
  ]);
  return [
    `${group.FeatureGroupArn}, offline store in the ${history.format} format`,
    uriOf(history.location),
    ...(rows.length > 0 ? ['', ...table(['AGE', 'OBJECTS', '', ''], rows, ['left', 'right', 'left', 'left'])] : []),
    '',
    `Older than ${limit.toString()} (event time before ${cutoffOf(result)}): ` +
      `${count(summary.figures?.counts.pastLimit ?? 0, 'object')}.`,
  ];
}

function findingLines({ findings }: Summary): string[] {
  return inWords(OFFLINE_MESSAGES, findings).flatMap((finding) => {
    const { text, fix } = finding;
    return ['', `${finding.level.replace('-', ' ')}: ${text} [${finding.rule}]`, ...(fix ? [`  ${fix}`] : [])];
  });
}

function noteLines({ notes }: OfflineResult): string[] {
  return notes.flatMap((note) => ['', `note: ${note}`]);
}

function labelOf({ overSeconds: over, upToSeconds: upTo }: AgeBand): string {
  const text = (seconds: number): string => ttlOfSeconds(seconds).toString();
  return upTo === null ? `over ${text(over ?? 0)}` : `${over === null ? 'up' : text(over)} to ${text(upTo)}`;
}

/** Only whole hours, or whole days, are old. */
function cutoffOf({ job, history }: OfflineResult): string {
  const { old } = cutoffsOf(job, history);
  return reportTime(history.format === 'Glue' ? Math.floor(old / HOUR_MS) * HOUR_MS : firstYoungDay(old));
}
