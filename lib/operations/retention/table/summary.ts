import type { FindingOf } from '../../../core/finding';
import { describeSelection, matchesOf } from '../../../core/item-selection';
import { reportTime, type StoreFigures, type WorstCase } from '../../../core/report';
import { COUNT_INCOMPLETE } from '../../../engine/rules';
import type { Summary } from '../../../engine/work';
import type { UsableTable } from '../../../stores/table/inspect';
import type { RetentionJob } from '../job';
import type { ItemState } from './item-rules';
import { addWrites, latestWrites, NO_WRITES, segmentsOf, type TableProgress, type Writes } from './phases';
import type { ItemRule, TableRules } from './rules';
import { addTallies, ageBandsOf, backlogOf, EMPTY_TALLY, totalOf, type ItemTally } from './tally';
import { NO_BOUND, secondsAfterExpiry, worstCaseOf } from './worst-case';
import { isEnforced, writeBarrierOf } from './write-rules';

/** The numbers of a run, added up over its segments. */
export interface Totals {
  /** What the count found. */
  readonly found: ItemTally;
  /** What the last complete scan of each segment found. */
  readonly remaining: ItemTally;
  readonly writes: Writes;
  /** The items that may have been written too. */
  readonly unsettled: number;
  readonly isCounted: boolean;
  /** False if a repair has begun, and the scan after it has not ended. */
  readonly isVerified: boolean;
}

type TableFinding = FindingOf<TableRules>;

const RULE_BY_STATE: Readonly<Record<Exclude<ItemState, 'inTime' | 'expired' | 'notSelected'>, ItemRule>> = {
  outliving: 'items-outliving',
  noExpiry: 'items-without-expiry',
  expiresLate: 'items-expire-late',
  ignoredExpiry: 'items-expiry-ignored',
  milliseconds: 'items-expiry-in-milliseconds',
  text: 'items-expiry-as-text',
  otherType: 'items-expiry-of-other-type',
  noFromTime: 'items-without-from-time',
  futureDated: 'items-dated-in-future',
  signed: 'items-signed',
};

export function totalsOf(progress: TableProgress): Totals {
  const counted = segmentsOf(progress, 'count');
  const written = latestWrites(progress);
  const verified = segmentsOf(progress, 'verify').filter(({ isDone }) => isDone);
  const latest = counted.map((segment) => verified.find(({ index }) => index === segment.index) ?? segment);
  return {
    found: counted.map(({ tally }) => tally).reduce(addTallies, EMPTY_TALLY),
    remaining: latest.map(({ tally }) => tally).reduce(addTallies, EMPTY_TALLY),
    writes: written.map(({ writes }) => writes).reduce(addWrites, NO_WRITES),
    unsettled: written.flatMap(({ unsettled = [] }) => unsettled).length,
    isCounted: counted.length > 0 && counted.every(({ isDone }) => isDone),
    isVerified: progress.phases.length < 2 || verified.length === progress.phases.at(-1)?.parts.length,
  };
}

export function summarize(progress: TableProgress): Summary {
  const { job } = progress;
  const { table, obstacle } = progress.inspection;
  if (table === undefined) {
    const level = obstacle?.rule === 'table-not-active' ? 'not-checked' : 'problem';
    return { findings: [{ ...obstacle, level } as TableFinding], isScanned: false, needsRescan: true };
  }
  const totals = totalsOf(progress);
  const worstCase = boundOf(table, job, totals);
  const settings = [...barrierFindings(table, job), ...backupFindings(table)];
  if (!job.scans) return { findings: settings, isScanned: false, needsRescan: false, worstCase };
  return {
    findings: [
      ...selectionFindings(table, job, totals),
      ...itemFindings(table, job, totals),
      ...writeFindings(table, totals),
      ...(totals.unsettled > 0 ? [COUNT_INCOMPLETE] : []),
      ...settings,
    ],
    isScanned: totals.isCounted,
    // Outliving items pass their limit one by one, and repaired ones show that a writer may still be making more.
    needsRescan: !totals.isCounted || backlogOf(totals.found) + backlogOf(totals.remaining) > 0,
    figures: totals.isCounted ? figuresOf(table, job, totals) : undefined,
    worstCase,
  };
}

/** The states of the items that are within their limit, and that the enforcer will make expire when they no longer are. */
function deferredStatesOf(table: UsableTable, job: RetentionJob): ItemState[] {
  return isEnforced(table, job) && table.fromAttribute !== undefined ? ['outliving', 'signed'] : [];
}

/** The items that are past their limit, or that nothing will make expire in time. */
function unresolvedOf(table: UsableTable, job: RetentionJob, tally: ItemTally): number {
  return deferredStatesOf(table, job).reduce((rest, state) => rest - tally.states[state], backlogOf(tally));
}

function selectionFindings(
  { items }: UsableTable,
  { schedule }: RetentionJob,
  { found, isCounted }: Totals,
): TableFinding[] {
  const count = found.states.notSelected;
  const matches = matchesOf(items);
  const findings: TableFinding[] = [];
  const unused = matches.filter((_, position) => !found.usedMatches.includes(position));
  if (isCounted && totalOf(found) > 0 && unused.length > 0) {
    // A table may hold no item of one kind for days, which must not raise an enforcer's alarm on each of them.
    const level = schedule && unused.length < matches.length ? 'note' : 'not-checked';
    const attributes = unused.map(({ attribute }) => attribute);
    findings.push({
      rule: 'selection-unmatched',
      level,
      details: { selection: describeSelection(unused), attributes },
    });
  }
  if (count > 0) {
    findings.push({
      rule: 'items-not-selected',
      level: 'note',
      details: { count, selection: describeSelection(matches) },
    });
  }
  return findings;
}

function itemFindings(table: UsableTable, job: RetentionJob, { remaining, isCounted }: Totals): TableFinding[] {
  const { ttlAttribute, fromAttribute, convert, items } = table;
  const rules = {
    limitSeconds: job.limitSeconds,
    ttlAttribute,
    fromAttribute,
    convert,
    hasSelection: items !== undefined,
    isEnforcer: job.schedule !== undefined,
  };
  const deferred: string[] = deferredStatesOf(table, job);
  const findings = Object.entries(RULE_BY_STATE).flatMap(([state, rule]): TableFinding[] => {
    const count = remaining.states[state as ItemState];
    const level = deferred.includes(state) ? 'note' : 'problem';
    return count > 0 ? [{ rule, level, details: { count, ...rules } }] : [];
  });
  if (!isCounted) findings.push({ rule: 'table-scan-incomplete', level: 'not-checked', details: {} });
  if (remaining.states.expired > 0) {
    findings.push({ rule: 'items-awaiting-deletion', level: 'note', details: { count: remaining.states.expired } });
  }
  return findings;
}

function writeFindings({ replicaRegions: regions }: UsableTable, totals: Totals): TableFinding[] {
  const { found, remaining, writes, isVerified } = totals;
  const candidates: (TableFinding | false)[] = [
    !isVerified && { rule: 'table-repair-incomplete', level: 'not-checked', details: {} },
    writes.rejected > 0 && { rule: 'items-write-rejected', level: 'problem', details: { count: writes.rejected } },
    writes.repaired > 0 && { rule: 'items-repaired', level: 'note', details: { count: writes.repaired } },
    writes.changed > 0 && { rule: 'items-changed-meanwhile', level: 'note', details: { count: writes.changed } },
    isVerified &&
      remaining.repairable > 0 && {
        rule: 'items-repairable',
        level: 'note',
        details: { count: remaining.repairable, expireAtOnce: remaining.expireAtOnce },
      },
    isVerified &&
      remaining.cut > 0 && {
        rule: 'items-expiry-cut',
        level: 'note',
        details: { count: remaining.cut, expireAtOnce: remaining.cutAtOnce },
      },
    regions.length > 0 &&
      found.repairable > 0 && {
        rule: 'replicated-writes',
        level: 'note',
        details: { count: found.repairable, regions },
      },
  ];
  return candidates.filter((finding) => finding !== false);
}

function barrierFindings(table: UsableTable, { schedule }: RetentionJob): TableFinding[] {
  const rule = schedule?.isEnforcing ? writeBarrierOf(table) : undefined;
  return rule ? [{ rule, level: 'problem', details: {} }] : [];
}

function backupFindings({ recoveryDays: days }: UsableTable): TableFinding[] {
  if (days === undefined) return [{ rule: 'point-in-time-recovery-unknown', level: 'note', details: {} }];
  return days > 0 ? [{ rule: 'point-in-time-recovery', level: 'note', details: { days } }] : [];
}

function figuresOf(table: UsableTable, job: RetentionJob, { found, remaining, writes }: Totals): StoreFigures {
  const { oldest } = remaining;
  const deletedAt = oldest?.expiry && Math.max(oldest.expiry * 1_000, job.startedAt);
  // The warning of a waiting period gives the backlog as the number of items that the new limit would expire.
  const isWaiting = job.schedule?.isEnforcing === true && job.enforcedSeconds !== job.limitSeconds;
  return {
    unit: 'item',
    counts: found.states,
    backlog: isWaiting ? remaining.repairable : unresolvedOf(table, job, remaining),
    deleted: 0,
    repaired: writes.repaired,
    ages: table.fromAttribute === undefined ? undefined : ageBandsOf(found, job.limitSeconds),
    oldestEventTime: oldest && reportTime(oldest.fromMs),
    oldestGoneBy: deletedAt ? reportTime(deletedAt + secondsAfterExpiry(table) * 1_000) : undefined,
  };
}

function boundOf(table: UsableTable, job: RetentionJob, { remaining, writes }: Totals): WorstCase {
  const schedule = isEnforced(table, job) ? job.schedule : undefined;
  const willBeRepaired = schedule && writes.rejected === 0 ? remaining.repairable : 0;
  if (unresolvedOf(table, job, remaining) > willBeRepaired) return NO_BOUND;
  return worstCaseOf(table, job.limitSeconds, schedule, remaining);
}
