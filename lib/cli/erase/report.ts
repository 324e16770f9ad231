import type { Finding } from '../../core/finding';
import { holdFinding } from '../../core/legal-hold';
import { sum } from '../../core/lists';
import { reportTime } from '../../core/report';
import { count, formatNumber, listSome } from '../../core/words';
import type { ErasureInspection } from '../../operations/erase/job';
import { positionsIn, unionOfSets } from '../../operations/erase/position-set';
import { UNITS, type ErasureSummary, type RequestResult } from '../../operations/erase/summary';
import type { ErasureSpec } from '../../operations/erase/work-for';
import { OUT_OF_REACH } from '../../reports/receipt';
import { linesOf, placeOf } from '../../reports/wording';
import type { Review } from '../flow/flow';
import { Exit, type Outcome } from '../outcome';
import { table, toText } from '../terminal';
import type { IdentifierList } from './identifier-file';

/** The JSON has this many line numbers at most. */
const MAX_LINES = 1_000;

interface StoreResult {
  readonly spec: ErasureSpec;
  readonly inspection: ErasureInspection;
  readonly summary: ErasureSummary;
  readonly erases: boolean;
}

export interface EraseResult {
  readonly list: IdentifierList;
  readonly startedAt: number;
  readonly now: number;
  readonly isDeleting: boolean;
  /** Its counts then include those of the run that it resumes. */
  readonly isResumed: boolean;
  readonly stores: readonly StoreResult[];
}

const countsOf = ({ summary }: StoreResult): RequestResult => summary.results[0] as RequestResult;

/** What the user sees before typing `name`. */
export function reviewOf(result: EraseResult, name: string): Review {
  const changed = result.stores.filter(({ erases }) => erases);
  const amounts = changed
    .filter((store) => countsOf(store).left > 0)
    .map((store) => `${count(countsOf(store).left, UNITS[store.spec.store])} from ${placeOf(store.spec)}`);
  const isIceberg = ({ inspection }: StoreResult): boolean => inspection.snapshotAgeSeconds !== undefined;
  const oldVersions = sum(changed, (store) => (isIceberg(store) ? 0 : store.summary.oldVersions));
  const totalOf = (kind: 'found' | 'erased'): number => sum(changed, (store) => countsOf(store)[kind]);
  const question = toText([
    ...countLines(result, totalOf('erased') > 0),
    ...findingLines(result, ({ rule }) => rule !== 'erasure-found'),
    '',
    amounts.length > 0 ? `About to erase ${amounts.join(', ')}.` : 'About to erase what no read shows of these people.',
    ...(oldVersions > 0 ? [`${count(oldVersions, 'noncurrent version')} in S3 will be deleted whole.`] : []),
    ...(changed.some(isIceberg) ? ['Athena will also compact each Iceberg table, and expire its old snapshots.'] : []),
    `That can't be undone. Type "${name}" to go on: `,
  ]);
  return { total: totalOf('found'), earlier: totalOf('erased'), question };
}

export function eraseOutcome(result: EraseResult, complete: boolean): Outcome {
  const { list, stores, isDeleting, startedAt, now } = result;
  const notFound = linesNotFound(result);
  const isClean = complete && stores.every((store) => countsOf(store).isClean && !store.inspection.hold);
  const settledAt = stores.map(({ inspection, summary }) =>
    Math.max(now + inspection.lagSeconds * 1_000, summary.vacuumAt ?? 0),
  );
  const runAgainAfter = isDeleting && complete ? reportTime(Math.max(...settledAt)) : undefined;
  const hasFailed = stores.some((store) => findingsOf(store).some(({ rule }) => rule === 'offline-statement-failed'));
  const copies = [
    ...stores.flatMap((store) => store.inspection.copies.map((text) => `${placeOf(store.spec)}: ${text}`)),
    ...OUT_OF_REACH,
    WORK_FILES,
  ];
  const hasFound = stores.some((store) => !countsOf(store).wasAbsent);
  return {
    exit: isClean ? Exit.FINE : Exit.FINDINGS,
    json: {
      complete,
      mode: isDeleting ? 'delete' : 'count',
      resumed: result.isResumed,
      lookedAt: reportTime(startedAt),
      identifiers: list.identifiers.length,
      foundNowhere: notFound?.length ?? null,
      foundNowhereLines: notFound?.slice(0, MAX_LINES) ?? null,
      stores: stores.map((store) => {
        const { spec, summary } = store;
        const { found, erased, left } = countsOf(store);
        const counts = { unit: UNITS[spec.store], found, erased, left, mayBeMore: summary.mayBeMore };
        return { ...spec, ...counts, isCounted: summary.isScanned, findings: findingsOf(store) };
      }),
      runAgainAfter: runAgainAfter ?? null,
      outOfReach: copies,
    },
    text: toText([
      ...countLines(result, isDeleting),
      ...findingLines(result, ({ rule }) => isDeleting || rule !== 'erasure-found'),
      '',
      ...(isDeleting
        ? ['Out of reach:', ...copies.map((text) => `- ${text}`)]
        : [`Nothing was erased.${hasFound ? ' If these are the right people, add --delete.' : ''}`]),
      ...stores
        .filter(({ erases, inspection }) => isDeleting && !erases && !inspection.hold)
        .flatMap(({ spec }) => [
          '',
          `${placeOf(spec)} was held when this erasure began. To erase there, run it again now.`,
        ]),
      ...(runAgainAfter ? ['', runAgainText(runAgainAfter, hasFound || !isClean)] : []),
    ]),
    error: hasFailed ? 'An Athena statement failed. Fix the cause, and run it again.' : undefined,
  };
}

const WORK_FILES =
  "An enforcer's work files, for up to 8 days. A request with --submit reaches those of its own targets.";

function runAgainText(time: string, isNeeded: boolean): string {
  const why = 'because data that was on its way, or had expired, can arrive until then';
  return isNeeded
    ? `Run the same command again after ${time}, ${why}.`
    : `Nothing of these people was found. If this is their first erasure, run it again after ${time}, ${why}.`;
}

function countLines(result: EraseResult, showsChanges: boolean): string[] {
  const { list, stores } = result;
  const rows = stores.map((store) => {
    const { spec, summary } = store;
    const { found, erased, left } = countsOf(store);
    const changes = [`${summary.mayBeMore ? 'at least ' : ''}${formatNumber(erased)}`, formatNumber(left)];
    const foundText = `${summary.isScanned ? '' : 'at least '}${count(found, UNITS[spec.store])}`;
    return [spec.name, spec.store, spec.attributes.join(', '), foundText, ...(showsChanges ? changes : [])];
  });
  const head = ['NAME', 'STORE', 'SUBJECT', 'FOUND', ...(showsChanges ? ['ERASED', 'LEFT'] : [])];
  const lines = linesNotFound(result);
  const nowhere = lines?.length
    ? ` Found nowhere: ${formatNumber(lines.length)}, on line ${listSome(lines.map(String))}. Check those for typing errors.`
    : '';
  return [
    ...table(head, rows, ['left', 'left', 'left', 'right', 'right', 'right']),
    '',
    `${count(list.identifiers.length, 'identifier')}.${lines?.length === 0 ? ' Found nowhere: 0.' : nowhere}`,
  ];
}

/** Undefined until every store has been read. */
function linesNotFound({ list, stores }: EraseResult): number[] | undefined {
  if (stores.some(({ summary }) => !summary.isScanned)) return undefined;
  const seen = new Set(positionsIn(unionOfSets(stores.map((store) => countsOf(store).seen))));
  return list.lines.filter((_, position) => !seen.has(position));
}

function findingsOf(store: StoreResult): Finding[] {
  const { hold } = store.inspection;
  return [...(hold ? [holdFinding(hold)] : []), ...countsOf(store).findings];
}

function findingLines({ stores }: EraseResult, isShown: (finding: Finding) => boolean): string[] {
  return stores.flatMap((store) =>
    findingsOf(store)
      .filter(isShown)
      .flatMap((finding) => ['', ...linesOf(finding, `${placeOf(store.spec)}: `)]),
  );
}
