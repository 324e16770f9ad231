import type { FindingLevel } from '../../core/finding';
import type { CombinedReport, TargetReport } from '../../core/report';
import { duration, formatNumber } from '../../core/words';
import { promiseLine, VERDICT_NAMES, verdictFor } from '../../reports/promise-line';
import {
  byText,
  groupFindings,
  hasSeveralRegions,
  isHold,
  locatedFindings,
  verdictOf,
  type Located,
} from '../../reports/verdict';
import {
  changesText,
  dateRanges,
  dateText,
  limitTexts,
  placeOf,
  RESULT_NAMES,
  scopeFacts,
  timeText,
  worstCaseText,
} from '../../reports/wording';
import { table } from '../terminal';

/** A column of the table of targets. A cell is undefined if its value is not known. */
export interface Column {
  readonly title: string;
  readonly isNumber?: boolean;
  readonly cell: (target: TargetReport) => string | undefined;
}

const number = (value: number | undefined): string | undefined => (value === undefined ? value : formatNumber(value));

const LIMIT: Column = { title: 'Limit', isNumber: true, cell: ({ limitSeconds }) => duration(limitSeconds) };
const BACKLOG: Column = { title: 'Backlog', isNumber: true, cell: ({ figures }) => number(figures?.backlog) };
const WORST_CASE: Column = { title: 'Worst case', isNumber: true, cell: worstCaseText };
const PROMISE: Column = {
  title: 'Promise',
  cell: (target) => {
    const verdict = verdictFor(target);
    return verdict && VERDICT_NAMES[verdict];
  },
};

export const COLUMNS: Readonly<Record<CombinedReport['source'], readonly Column[]>> = {
  audit: [
    LIMIT,
    { title: 'TTL', cell: ({ liveTtl }) => liveTtl },
    BACKLOG,
    { title: 'Oldest', cell: ({ figures }) => figures?.oldestEventTime && dateText(figures.oldestEventTime) },
    WORST_CASE,
    PROMISE,
  ],
  report: [
    LIMIT,
    WORST_CASE,
    PROMISE,
    { title: 'Last run', cell: ({ history }) => history?.lastRunAt && timeText(history.lastRunAt) },
    BACKLOG,
    { title: 'Deleted', isNumber: true, cell: (target) => changesText(target, 'deleted') },
    { title: 'Repaired', isNumber: true, cell: (target) => changesText(target, 'repaired') },
    { title: 'Days with no run', isNumber: true, cell: ({ history }) => number(history?.daysWithoutRun.length) },
  ],
};

const REGION_COLUMNS: readonly Column[] = [
  { title: 'Account', cell: ({ account }) => account },
  { title: 'Region', cell: ({ region }) => region },
];

/** The verdict is last, where a terminal leaves it in view. */
export function reportLines(report: CombinedReport): string[] {
  const { targets } = report;
  const showsRegion = hasSeveralRegions(targets);
  const findings = locatedFindings(report);
  const about = (detail: (target: TargetReport) => string | undefined): string[] =>
    targets.flatMap((target) => (detail(target) ? [`  ${placeOf(target, showsRegion)}: ${detail(target)}`] : []));
  const { headline, caveats } = verdictOf(report);
  const promise = promiseLine(report);
  return [
    ...scopeFacts(report).map(([label, value]) => `${`${label}:`.padEnd(17)}${value}`),
    ...(targets.length > 0 ? ['', ...targetTable(report, showsRegion)] : []),
    ...section('Findings', findingLines(findings, 'problem')),
    ...section('Not checked', findingLines(findings, 'not-checked')),
    ...section('Legal holds', findingLines(findings.filter(isHold), 'note')),
    ...section(
      'Exemptions',
      about(({ exemption }) => exemption),
    ),
    ...section(
      'Limits that changed',
      about((target) => (limitTexts(target).length > 1 ? limitTexts(target).join(', ') : undefined)),
    ),
    ...section(
      'Days with no run',
      about(({ history }) => history && dateRanges(history.daysWithoutRun)),
    ),
    ...section(
      'Notes',
      findingLines(
        findings.filter((one) => !isHold(one)),
        'note',
      ),
    ),
    '',
    headline,
    ...caveats,
    ...(promise ? ['', ...promise.stores, promise.overall] : []),
  ];
}

function targetTable({ source, targets }: CombinedReport, showsRegion: boolean): string[] {
  const columns: Column[] = [
    { title: 'Result', cell: ({ result }) => (result === 'finding' ? 'FINDING' : RESULT_NAMES[result].toLowerCase()) },
    { title: 'Name', cell: ({ name }) => name },
    { title: 'Store', cell: ({ store }) => store },
    ...(showsRegion ? REGION_COLUMNS : []),
    ...COLUMNS[source],
  ];
  return table(
    columns.map(({ title }) => title.toUpperCase()),
    targets.map((target) => columns.map(({ cell }) => cell(target) ?? '-')),
    columns.map(({ isNumber }) => (isNumber ? 'right' : 'left')),
  );
}

function findingLines(findings: readonly Located[], level: FindingLevel): string[] {
  return groupFindings(findings, level).flatMap(({ rule, fix, members }) => [
    `  [${rule}]`,
    ...byText(members).map(([text, same]) => `    ${same.map(({ place }) => place).join(', ')}: ${text}`),
    ...(fix ? [`    Fix: ${fix}`] : []),
  ]);
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines] : [];
}
