import type { Finding, FindingLevel } from '../core/finding';
import { AWS_TTL_GOES_ON, isHeld } from '../core/legal-hold';
import { groupBy } from '../core/lists';
import type { CombinedReport, TargetReport, TargetResult } from '../core/report';
import { count, formatNumber, wholeDays } from '../core/words';
import { promiseFinding } from './promise';
import type { Results } from './scope';
import { placeOf } from './wording';

/** A finding, and what it is about. */
export interface Located {
  readonly finding: Finding;
  readonly place: string;
  readonly target?: TargetReport;
}

/** Findings that have the same rule and the same fix. */
export interface FindingGroup {
  readonly rule: string;
  readonly fix?: string;
  readonly members: Located[];
}

export function locatedFindings({ targets, findings }: Results): Located[] {
  const showsRegion = hasSeveralRegions(targets);
  return [
    ...findings.map((finding) => ({
      finding,
      place: [finding.account, finding.region].filter(Boolean).join(' ') || 'Overall',
    })),
    ...targets.flatMap((target) =>
      [...target.findings, ...periodFindings(target)].map((finding) => ({
        finding,
        target,
        place: placeOf(target, showsRegion),
      })),
    ),
  ];
}

/** A target's result is its present state, which an audit can agree with. These are about its past. */
function periodFindings({ history, result }: TargetReport): Finding[] {
  const { daysNotKept = [], daysNotProven = [], daysHeld = [] } = { ...history?.promise };
  const level = (result === 'pass' || result === 'held') && daysNotKept.length === 0 ? 'not-checked' : 'note';
  return [
    promiseFinding('promise-not-kept', { days: daysNotKept }),
    promiseFinding('promise-not-proven', { days: daysNotProven }, level),
    promiseFinding('promise-held', { days: daysHeld }),
  ].filter(({ details }) => details.days.length > 0);
}

/** Whether it is about a legal hold, now or earlier in the period. */
export function isHold({ finding: { rule } }: Located): boolean {
  return rule === 'legal-hold' || rule === 'promise-held';
}

export function hasSeveralRegions(targets: readonly TargetReport[]): boolean {
  return targets.some(({ account, region }) => account !== targets[0]?.account || region !== targets[0].region);
}

/** What should have been checked and wasn't. Data that `--settings-only` leaves out is not among it. */
export function gapsOf(report: Results): Located[] {
  return locatedFindings(report).filter(
    ({ finding: { level, rule } }) => level === 'not-checked' && rule !== 'data-not-read',
  );
}

export function groupFindings(findings: readonly Located[], level: FindingLevel): FindingGroup[] {
  const atLevel = findings.filter(({ finding }) => finding.level === level);
  const groups = groupBy(atLevel, ({ finding }) => `${finding.rule} ${finding.fix}`).values();
  return [...groups].map((members) => ({ rule: members[0].finding.rule, fix: members[0].finding.fix, members }));
}

export function countOf({ targets }: Results, result: TargetResult): number {
  return targets.filter((target) => target.result === result).length;
}

/** The answer in one sentence, and then everything that limits it. */
export function verdictOf(report: CombinedReport): { headline: string; caveats: string[] } {
  const { scope, targets, source } = report;
  const gaps = gapsOf(report).length;
  const exempt = countOf(report, 'exempt');
  // A store that is a target only for erasures has no row.
  const held = [...targets.map(({ findings }) => findings), ...report.findings.map((one) => [one])].filter(
    isHeld,
  ).length;
  const passing = targets.filter(({ result }) => result === 'pass');
  const unbounded = passing.filter(({ worstCase }) => worstCase?.seconds === null).length;
  const ageless = countWith(passing, 'item-ages-unknown');
  const troubled = countWith(passing, 'earlier-findings', 'runs-missed');
  const offlineNames = new Set(targets.filter(({ store }) => store === 'offline').map(({ name }) => name));
  const withHistory = countWith(
    targets.filter(({ name, result }) => !offlineNames.has(name) && result !== 'exempt'),
    'offline-store-not-enforced',
  );
  const slowest = passing.reduce((most, { worstCase }) => Math.max(most, worstCase?.seconds ?? 0), 0);
  const caveats = [
    gaps > 0 && `${count(gaps, 'check')} could not be made, so there may be findings that are not listed.`,
    scope.settingsOnly && 'Only settings were read. No record, item or offline history was checked.',
    (scope.names ?? scope.tags ?? scope.enforcers) && 'Filters were used, and whatever they leave out was not checked.',
    exempt > 0 && `${count(exempt, 'exempt target')} ${exempt === 1 ? 'was' : 'were'} not checked.`,
    held > 0 && `A legal hold stops this package from deleting in ${count(held, 'target')}. ${AWS_TTL_GOES_ON}`,
    slowest > 0 && `In a passing target, physical deletion can take up to ${wholeDays(slowest)} after an event.`,
    unbounded > 0 && `For ${count(unbounded, 'passing target')}, nothing is known to delete the data when it is old.`,
    report.findings.some(({ rule }) => rule === 'enforcers-not-read') &&
      'The enforcers could not all be read, so a target may have a shorter worst case than is shown.',
    report.findings.some(({ rule }) => rule === 'no-promise') && 'Targets that no promise covers were not checked.',
    withHistory > 0 && `The offline history of ${count(withHistory, 'group')} has no limit, and was not checked.`,
    ageless > 0 &&
      `In ${count(ageless, 'passing table')}, the items' expiries were checked, but their ages are not known.`,
    troubled > 0 && `${count(troubled, 'passing target')} had findings or missed runs earlier in the period.`,
    source === 'report' && "This covers only the enforcers' targets, and what their runs found.",
    report.promises.length > 0 &&
      report.promises.every(({ verdict }) => !verdict) &&
      'No promise was judged. Pass --max, or deploy one with goneWithin in a TtlPolicy.',
  ];
  return { headline: headlineOf(report, gaps), caveats: caveats.filter((caveat) => typeof caveat === 'string') };
}

function countWith(targets: readonly TargetReport[], ...rules: string[]): number {
  return targets.filter(({ findings }) => findings.some(({ rule }) => rules.includes(rule))).length;
}

function headlineOf(report: CombinedReport, gaps: number): string {
  const failing = countOf(report, 'finding');
  const passing = countOf(report, 'pass');
  if (failing > 0) {
    return `${formatNumber(failing)} of ${count(report.targets.length, 'target')} ${failing === 1 ? 'has' : 'have'} findings.`;
  }
  if (report.findings.some(({ level }) => level === 'problem')) return 'Erasure requests need attention.';
  if (report.result === 'finding') return 'No target has findings now, but some had earlier in the period.';
  if (gaps > 0) return 'The result is incomplete, so it is not a pass.';
  if (report.result === 'exempt') return 'Every target is exempt, so nothing was checked.';
  if (report.result === 'held') {
    const held = countWith(report.targets, 'legal-hold');
    if (held === 0) return 'No target has findings, but a legal hold stops erasures.';
    return `No target has findings, but ${formatNumber(held)} of ${formatNumber(report.targets.length)} ${held === 1 ? 'is' : 'are'} under a legal hold.`;
  }
  if (report.result !== 'pass') return 'The settings have no findings. The stored data was not checked.';
  if (report.targets.length === 0) return 'No erasure request needs attention. No target has a TTL to check.';
  return passing === 1 ? 'The checked target passes.' : `All ${formatNumber(passing)} checked targets pass.`;
}

/** So that a sentence that is true of many targets is said once. */
export function byText(members: readonly Located[]): [text: string, members: Located[]][] {
  return [...groupBy(members, ({ finding }) => finding.text)];
}
