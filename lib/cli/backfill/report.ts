import type { Finding } from '../../core/finding';
import { describeSelection } from '../../core/item-selection';
import { sum } from '../../core/lists';
import { show } from '../../core/problems';
import { reportTime, resultOf } from '../../core/report';
import { ttlOfSeconds } from '../../core/ttl';
import { count, duration, formatNumber } from '../../core/words';
import { ITEM_STATES, type ItemState } from '../../operations/retention/table/item-rules';
import { segmentsOf } from '../../operations/retention/table/phases';
import { summarize, totalsOf } from '../../operations/retention/table/summary';
import { backlogOf, totalOf } from '../../operations/retention/table/tally';
import type { UsableTable } from '../../stores/table/inspect';
import type { Review } from '../flow/flow';
import { Exit, ttlJson, type Outcome } from '../outcome';
import { table as columns, toText } from '../terminal';
import type { BackfillRun } from './backfill-checkpoint';

const LABELS: Readonly<Record<ItemState, string>> = {
  inTime: 'will expire in time',
  expired: 'expired, waiting for deletion',
  notSelected: 'outside the selection',
  outliving: 'left for the enforcer',
  noExpiry: 'no expiry',
  expiresLate: 'expiry later than the limit',
  ignoredExpiry: 'expiry over five years past',
  milliseconds: 'expiry in milliseconds',
  text: 'expiry as text',
  otherType: 'expiry of another type',
  noFromTime: 'no readable --from time',
  futureDated: '--from time in the future',
  signed: 'signed, with no expiry in time',
};

export function backfillOutcome(table: UsableTable, run: BackfillRun, complete: boolean): Outcome {
  return {
    exit: resultOf(summarize(run.progress).findings) === 'pass' ? Exit.FINE : Exit.FINDINGS,
    json: { complete, ...backfillJson(table, run) },
    text: toText(reportLines(table, run)),
  };
}

function backfillJson(
  table: UsableTable,
  { progress, isResumed, repairedWithoutSelection, waitingNote }: BackfillRun,
): object {
  const { limitSeconds, enforcedSeconds, startedAt } = progress.job;
  const { found, remaining, writes } = totalsOf(progress);
  return {
    resumed: isResumed,
    mode: enforcedSeconds === undefined ? 'count' : 'write',
    name: table.name,
    arn: table.arn,
    ttl: ttlJson(ttlOfSeconds(limitSeconds)),
    ttlAttribute: table.ttlAttribute,
    fromAttribute: table.fromAttribute ?? null,
    items: table.items ?? null,
    startedAt: reportTime(startedAt),
    scanned: totalOf(found),
    states: found.states,
    repairable: found.repairable,
    expireAtOnce: found.expireAtOnce,
    cut: found.cut,
    cutAtOnce: found.cutAtOnce,
    ...writes,
    repairedWithoutSelection,
    remaining: backlogOf(remaining),
    findings: summarize(progress).findings,
    notes: waitingNote ? [waitingNote] : [],
  };
}

const AGES_UNKNOWN = ' That counts from now, however old an item is. To count from its age, pass --from.';

/** The items by state, and then each finding with its fix. */
function reportLines(table: UsableTable, run: BackfillRun): string[] {
  const { progress } = run;
  const { found, remaining, isCounted, isVerified } = totalsOf(progress);
  const hasRepaired = progress.phases.length > 1 && isVerified;
  const tallies = hasRepaired ? [found, remaining] : [found];
  const rows = ITEM_STATES.filter((state) => tallies.some(({ states }) => states[state] > 0)).map((state) => [
    LABELS[state],
    ...tallies.map(({ states }) => formatNumber(states[state])),
  ]);
  const head = hasRepaired ? ['STATE', 'BEFORE', 'AFTER'] : ['STATE', 'ITEMS'];
  const origin = table.fromAttribute === undefined ? 'now' : show(table.fromAttribute);
  const limit = `${duration(progress.job.limitSeconds)} from ${origin}`;
  const backlog = backlogOf(remaining);
  const { findings } = summarize(progress);
  const item = Array.isArray(table.items) ? 'selected item' : 'item';
  const verdicts = [
    ...(backlog > 0 && isCounted && isVerified ? [`${count(backlog, item)} may not expire in time.`] : []),
    ...(resultOf(findings) === 'pass'
      ? [`Every ${item} will expire in time.${table.fromAttribute === undefined ? AGES_UNKNOWN : ''}`]
      : []),
  ];
  return [
    `${table.name}: ${count(totalOf(found), 'item')}. The TTL attribute is ${show(table.ttlAttribute)}, and the limit is ${limit}.`,
    ...(Array.isArray(table.items) ? [`An item is selected if ${describeSelection(table.items)}.`] : []),
    ...resumptionLines(run),
    ...paragraph(rows.length > 0 ? columns(head, rows, ['left', 'right', 'right']) : []),
    ...paragraph([...findingLines(findings), ...(run.waitingNote ? [`Note: ${run.waitingNote}`] : [])]),
    ...paragraph(verdicts),
  ];
}

/** A question always follows a new count, so that its numbers are true. */
export function reviewOf(table: UsableTable, run: BackfillRun): Review {
  const { found, writes, unsettled } = totalsOf(run.progress);
  const { repairable, expireAtOnce, cut, cutAtOnce } = found;
  const beforeCount = sum(segmentsOf(run.progress, 'count'), ({ writes }) => writes.repaired);
  const earlier = beforeCount > 0 ? ` An earlier run has already written ${count(beforeCount, 'other item')}.` : '';
  const question = toText([
    ...reportLines(table, run),
    '',
    `About to set the expiry of ${count(repairable, 'item')}, of which ${formatNumber(expireAtOnce)} will expire at ` +
      `once. DynamoDB then deletes them, and that can't be undone.${earlier}`,
    ...(cut > 0
      ? [
          `That cuts the valid expiry of ${count(cut, 'item')}, of which ${formatNumber(cutAtOnce)} will expire at once.`,
        ]
      : []),
    `An expiry is never extended. If your application updates an item and not its ${show(table.ttlAttribute)}, ` +
      'the item still expires at the time that is set now.',
    "Type the table's name to write them: ",
  ]);
  return { total: beforeCount + repairable, earlier: writes.repaired + unsettled, question };
}

function resumptionLines({ progress, isResumed, repairedWithoutSelection: repaired }: BackfillRun): string[] {
  if (!isResumed) return [];
  const continues = `This continues the run that started at ${reportTime(progress.job.startedAt)}.`;
  if (repaired === undefined) return [continues];
  const check = repaired > 0 ? ' Check that those were meant to expire.' : '';
  return [
    `${continues} An earlier version began it, so the items were counted again. That version wrote ` +
      `${count(repaired, 'item')}, with no selection.${check}`,
  ];
}

/** Findings that follow each other and have the same fix give it once. */
function findingLines(findings: readonly Finding[]): string[] {
  return findings.flatMap(({ level, text, fix }, index) => [
    level === 'note' ? `Note: ${text}` : text,
    ...(fix === undefined || fix === findings[index + 1]?.fix ? [] : [`  ${fix}`]),
  ]);
}

function paragraph(lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', ...lines] : [];
}
