import type { Finding } from '../../../core/finding';
import type { Receipt } from '../../../reports/receipt';
import { timeText } from '../../../reports/wording';
import { markup, type Content, type Markup } from '../page/markup';
import { pageOf, section } from '../page/layout';
import { factList } from '../page/target-card';
import * as words from './wording';

const TONES = { complete: 'pass', 'not-complete': 'finding', 'not-checked': 'not-checked' };

export function renderReceipts(report: words.ErasureReport): string {
  const title = `Erasure receipt, ${timeText(report.checkedAt)}`;
  return pageOf(
    title,
    markup`<header class="verdict ${TONES[report.result]}"><h1>${words.headlineOf(report)}</h1>
${words.unreadLines(report).map((line) => markup`<p>${line}</p>`)}<p>Nothing stops a later write. This page holds no identifier.</p></header>
<p class="muted title">${title}, read by ${report.caller}</p>
${section('Not checked', findingBlocks(report.findings))}
${report.receipts.map(receiptSections)}`,
  );
}

function receiptSections(receipt: Receipt): Markup {
  const cell = (text: string, column: number): Markup =>
    column === 1 ? markup`<th>${text}</th>` : markup`<td class="${column > 2 && 'number'}">${text}</td>`;
  const rows = receipt.stores.map((store) => markup`<tr>${words.storeCells(store).map(cell)}</tr>\n`);
  const titles = words.STORE_COLUMNS.map(
    (title, column) => markup`<th class="${column > 2 && 'number'}">${title}</th>`,
  );
  const stores = markup`<div class="overview"><table><thead><tr>${titles}</tr></thead><tbody>${rows}</tbody></table></div>`;
  return markup`${section('Request', factList(words.receiptFacts(receipt)))}
${section('Stores', rows.length > 0 && [stores, list(words.returnLines(receipt))])}
${section('Findings', findingBlocks(words.receiptFindings(receipt)))}
${section('Out of reach', list(words.outOfReach(receipt)))}`;
}

function list(lines: readonly string[]): Content {
  return lines.length > 0 && markup`<ul>${lines.map((line) => markup`<li>${line}</li>`)}</ul>`;
}

function findingBlocks(findings: readonly Finding[]): Content {
  const blocks = findings.map(
    ({ rule, level, text, fix }) =>
      markup`<div class="rule ${level}"><h3><code>${rule}</code></h3><p>${text}</p>${fix && markup`<p class="fix"><b>Fix</b> ${fix}</p>`}</div>\n`,
  );
  return blocks.length > 0 && blocks;
}
