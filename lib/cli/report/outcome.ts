import { writeFileSync } from 'node:fs';
import { REPORT_FORMAT_VERSION, reportTime, resultOf, type CombinedReport } from '../../core/report';
import { count } from '../../core/words';
import { storePromises } from '../../reports/promise-line';
import type { Results } from '../../reports/scope';
import { gapsOf, locatedFindings } from '../../reports/verdict';
import { Exit, type Outcome } from '../outcome';
import { toText } from '../terminal';
import { renderPage } from './page/page';
import { reportLines } from './text';

/** Set by the build. */
declare const PACKAGE_VERSION: string;

/** Who ran the command, when, and on what. Times are epoch milliseconds. */
export interface Heading extends Pick<CombinedReport, 'source' | 'caller' | 'scope'> {
  readonly startedAt: number;
  readonly finishedAt: number;
}

export function combine(heading: Heading, results: Results, version = PACKAGE_VERSION): CombinedReport {
  const { targets, findings } = results;
  const isAllExempt = targets.length > 0 && targets.every(({ result }) => result === 'exempt');
  const result = resultOf(locatedFindings(results).map(({ finding }) => finding));
  return {
    formatVersion: REPORT_FORMAT_VERSION,
    ...heading,
    version,
    startedAt: reportTime(heading.startedAt),
    finishedAt: reportTime(heading.finishedAt),
    result: result === 'pass' && isAllExempt ? 'exempt' : result,
    promises: storePromises(
      targets,
      findings.some(({ level }) => level === 'not-checked'),
    ),
    findings,
    targets,
  };
}

/** Writes the page, if there is a file for it, and gives the text, the JSON and the exit code. */
export function reportOutcome(report: CombinedReport, htmlFile: string | undefined): Outcome {
  const gaps = gapsOf(report);
  const errors = gaps
    .slice(0, 1)
    .map(({ place, finding: { text, fix = '' } }) =>
      `The result is incomplete: ${count(gaps.length, 'check')} could not be made. ${place}: ${text} ${fix}`.trim(),
    );
  const pageError = writePage(htmlFile, () => renderPage(report));
  if (pageError) errors.unshift(pageError);
  return {
    exit: report.result === 'finding' ? Exit.FINDINGS : Exit.FINE,
    json: report,
    text: toText(reportLines(report)),
    error: errors.join(' ') || undefined,
  };
}

/** Gives a message if the page could not be written. */
export function writePage(file: string | undefined, render: () => string): string | undefined {
  if (file === undefined) return undefined;
  const page = render();
  try {
    writeFileSync(file, page);
    return undefined;
  } catch (error) {
    return `The page could not be written. (${(error as Error).message})`;
  }
}
