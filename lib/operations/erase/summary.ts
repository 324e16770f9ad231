import type { Finding } from '../../core/finding';
import { sum } from '../../core/lists';
import { reportTime, type StoreKind } from '../../core/report';
import { HOUR_MS } from '../../core/time';
import type { Summary } from '../../engine/work';
import { offlineFinding } from '../retention/offline/rules';
import type { ErasurePart, ErasureProgress } from './job';
import { unionOfSets, type PositionSet } from './position-set';
import { erasureFinding, type Places } from './rules';
import { partsOf, totalOf } from './tally';

/** What one run found and did for one request in one store. It counts records, rows or items. */
export interface RequestResult {
  readonly found: number;
  /** Of `found`: those that were then seen to be gone. */
  readonly erased: number;
  /** At the end of the run. */
  readonly left: number;
  /** Whether the look covered everything, and nothing of the people is left. */
  readonly isClean: boolean;
  /** Whether the look found nothing of them in the first place. */
  readonly wasAbsent: boolean;
  readonly seen: PositionSet;
  readonly findings: readonly Finding[];
}

export interface ErasureSummary extends Summary {
  readonly results: readonly RequestResult[];
  /** The records, files or items that the first look read. */
  readonly read: number;
  readonly knownAttributes: readonly string[];
  readonly oldVersions: number;
  /** Whether more may be gone than `erased` says. */
  readonly mayBeMore: boolean;
  /** For Iceberg: when VACUUM can remove the rows that this run deleted. */
  readonly vacuumAt?: number;
}

export const UNITS: Readonly<Record<StoreKind, string>> = { online: 'record', offline: 'row', table: 'item' };

export function summarize(store: StoreKind, progress: ErasureProgress): ErasureSummary {
  const { job, inspection } = progress;
  const [find, erase, check] = [partsOf(progress, 'find'), partsOf(progress, 'erase'), partsOf(progress, 'check')];
  const isScanned = isDone(find);
  const last = isDone(check) ? check : find;
  const hasEnded = isScanned && progress.phases.every(({ parts }) => isDone(parts));
  const { statements, deletedAt } = { ...erase[0] };
  const failed = (statements?.failures ?? []).map((failure) => offlineFinding('offline-statement-failed', failure));
  const vacuumAt =
    deletedAt === undefined || failed.length > 0
      ? undefined
      : Math.ceil((deletedAt + Number(inspection.snapshotAgeSeconds) * 1_000) / HOUR_MS) * HOUR_MS;

  const unread = placesOf(store, hasFailures(find) ? find : check);
  const read = sum(find, (part) => part.read);
  const knownAttributes = [
    ...new Set([job.knownAttributes ?? [], ...find.map((part) => part.attributesSeen ?? [])].flat()),
  ];
  const unseen = isScanned && read > 0 ? inspection.undeclared?.filter((name) => !knownAttributes.includes(name)) : [];
  const findings = [...inspection.findings, ...(unread ? [erasureFinding('erasure-not-read', unread)] : [])];
  const refused = placesOf(store, erase);

  const resultOf = (request: number): RequestResult => {
    const found = totalOf(find, request);
    // A place that the second look could not read may still have the person.
    const isChecked = last === check && erase.length > 0 && !hasFailures(check);
    const erased = isChecked ? Math.max(0, found - totalOf(check, request, 'again')) : totalOf(erase, request);
    const left = last === check ? totalOf(check, request) : found - erased;
    const [traces, ambiguous] = [totalOf(last, request, 'traces'), totalOf(find, request, 'ambiguous')];

    const doubts = totalOf(last, request, 'doubts');
    const own: Finding[] = [
      ...(unseen ?? [])
        .filter((attribute) => attribute === (job.attributeOf?.[request] ?? attribute))
        .map((attribute) => erasureFinding('erasure-attribute-unseen', { attribute })),
      ...(ambiguous > 0 ? [erasureFinding('erasure-number-spelling', { count: ambiguous })] : []),
      ...(doubts > 0 ? [erasureFinding('erasure-items-in-doubt', { count: doubts })] : []),
    ];
    if (left + traces > 0) {
      const details = { count: left, unit: UNITS[store] };
      if (erase.length === 0 || !hasEnded) own.push(erasureFinding('erasure-found', { ...details, traces }));
      else if (vacuumAt === undefined) {
        own.push(erasureFinding('erasure-left', { ...details, refused }), ...failed);
      } else own.push(erasureFinding('erasure-needs-vacuum', { ...details, traces, after: reportTime(vacuumAt) }));
      own.push(...(inspection.obstacles ?? []));
    }
    const isClean = hasEnded && findings.length + own.length === 0;
    const seen = unionOfSets([...find, ...check].map(({ requests }) => requests[request]?.seen));
    return { found, erased, left, isClean, wasAbsent: seen === '', seen, findings: [...findings, ...own] };
  };

  return {
    findings,
    isScanned,
    results: Array.from({ length: job.requests }, (_, request) => resultOf(request)),
    read,
    knownAttributes,
    oldVersions: sum(find, ({ oldVersions = 0 }) => oldVersions),
    mayBeMore: !isDone(check) && erase.some(({ isUnsure, statements }) => isUnsure || statements),
    vacuumAt,
  };
}

function isDone(parts: readonly ErasurePart[]): boolean {
  return parts.length > 0 && parts.every((part) => part.isDone);
}

function failuresOf(parts: readonly ErasurePart[]): [reason: string, count: number][] {
  return parts.flatMap(({ failures }) => Object.entries(failures));
}

function hasFailures(parts: readonly ErasurePart[]): boolean {
  return failuresOf(parts).length > 0;
}

function placesOf(store: StoreKind, parts: readonly ErasurePart[]): Places | undefined {
  const failures = failuresOf(parts);
  if (failures.length === 0) return undefined;
  return {
    count: sum(failures, ([, count]) => count),
    noun: store === 'offline' ? 'file' : UNITS[store],
    reasons: [...new Set(failures.map(([reason]) => reason))],
    folders: [...new Set(parts.flatMap(({ folders = [] }) => folders))],
  };
}
