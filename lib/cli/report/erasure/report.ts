import { referenceProblem } from '../../../core/erasure';
import { show } from '../../../core/problems';
import { reportTime } from '../../../core/report';
import { readReceipts } from '../../../reports/read-receipts';
import type { Receipt } from '../../../reports/receipt';
import { findSources } from '../../../reports/sources';
import { linesOf } from '../../../reports/wording';
import { Exit, type Outcome } from '../../outcome';
import { table, toText } from '../../terminal';
import { openAccounts, reportEnvironment } from '../accounts';
import { writePage } from '../outcome';
import type { ReportOptions } from '../report';
import { renderReceipts } from './page';
import * as words from './wording';

/** The status of a request, and its receipts. */
export async function reportErasure(typed: string, options: ReportOptions): Promise<Outcome> {
  const reference = typed.trim();
  const problem = referenceProblem(reference);
  if (problem) throw new Error(`--erasure ${problem}`);
  const { caller, clock, connections, scope, ...accounts } = await openAccounts(options);
  const environments = connections.map(reportEnvironment);
  const found = await findSources({ environments, enforcers: options.enforcer, buckets: options.bucket });
  const { receipts, unread, ...status } = await readReceipts(found.sources, reference, clock.now());
  const findings = [...accounts.findings, ...found.findings, ...status.findings].filter(
    ({ level }) => level !== 'note',
  );
  const [gap] = findings;
  if (receipts.length + unread.length === 0 && !gap) {
    throw new Error(
      `No enforcer in ${scope.regions.join(', ')} has a receipt for ${show(reference)}. Check its spelling and case. ` +
        'A request gets its receipt at the next run, and "feature-ttl report" shows one that could not be read.',
    );
  }

  const isComplete = unread.length === 0 && receipts.every((receipt) => isDone(receipt, receipts));
  const report: words.ErasureReport = {
    reference,
    result: gap ? 'not-checked' : isComplete ? 'complete' : 'not-complete',
    ...{ checkedAt: reportTime(clock.now()), caller, receipts, unread, findings },
  };
  const errors = [writePage(options.html, () => renderReceipts(report)), gap && `${gap.text} ${gap.fix ?? ''}`.trim()];
  return {
    exit: isComplete ? Exit.FINE : Exit.FINDINGS,
    json: report,
    text: toText([...receipts.flatMap(receiptLines), ...words.unreadLines(report), words.headlineOf(report)]),
    error: errors.filter(Boolean).join(' ') || undefined,
  };
}

/** A request that was withdrawn is corrected by a later one with its reference. */
function isDone({ status, enforcer, subject, receivedAt }: Receipt, all: readonly Receipt[]): boolean {
  const isCorrection = (other: Receipt): boolean =>
    other.enforcer === enforcer && other.subject === (subject ?? other.subject) && other.receivedAt > receivedAt;
  return status === 'complete' || (status === 'withdrawn' && all.some(isCorrection));
}

function receiptLines(receipt: Receipt): string[] {
  const head = words.STORE_COLUMNS.map((title) => title.toUpperCase());
  const stores = table(head, receipt.stores.map(words.storeCells), ['left', 'left', 'left', 'right', 'right', 'right']);
  return [
    ...words.receiptFacts(receipt).map(([label, value]) => `${`${label}:`.padEnd(13)}${value}`),
    ...(receipt.stores.length > 0 ? ['', ...stores, ...words.returnLines(receipt)] : []),
    ...words.receiptFindings(receipt).flatMap((finding) => ['', ...linesOf(finding)]),
    ...['', 'Out of reach:', ...words.outOfReach(receipt).map((text) => `- ${text}`), ''],
  ];
}
