import type { FindingLevel } from '../../../core/finding';
import type { CombinedReport, PromiseVerdict, TargetReport, TargetResult } from '../../../core/report';
import { formatNumber } from '../../../core/words';
import { promiseLine, verdictFor } from '../../../reports/promise-line';
import {
  byText,
  countOf,
  groupFindings,
  hasSeveralRegions,
  isHold,
  locatedFindings,
  verdictOf,
  type Located,
} from '../../../reports/verdict';
import { placeOf, RESULT_NAMES, scopeFacts, timeText } from '../../../reports/wording';
import { COLUMNS } from '../text';
import { pageOf, section } from './layout';
import { markup, type Content, type Markup } from './markup';
import { badge, factList, targetCard } from './target-card';

/** The anchor of each target, worst results first. */
type Anchors = ReadonlyMap<TargetReport, string>;

const RESULTS: readonly TargetResult[] = ['finding', 'not-checked', 'held', 'pass', 'exempt'];
/** These have a total only if a target has them. */
const RARE: readonly TargetResult[] = ['held', 'exempt'];
const TITLES = { audit: 'Data retention audit', report: 'Data retention report' };
/** With fewer targets, their cards are quick enough to look through. */
const OVERVIEW_FROM = 5;

const BLIND_SPOTS = [
  'Accounts and regions that are not named under Scope, and groups that other accounts share with these.',
  'Copies of the data: backups, exports, streams, replicated buckets, query results, training data, models and logs.',
  'The offline history of a deleted group. Only an audit looks for it, in the buckets that it knows of.',
  'Expired records that AWS no longer returns but has not yet deleted, and what AWS does with its storage media.',
  'Whether an event time or an expiry is true. Ages are counted from the times that the writers gave.',
  'Data that was written during or after a scan, and settings that were changed after they were read.',
];

export function renderPage(report: CombinedReport): string {
  // A target that passes now may still be the one that broke the promise.
  const rankOf = (target: TargetReport): number =>
    RESULTS.indexOf(target.result === 'pass' ? TONES[verdictFor(target) ?? 'kept'] : target.result);
  const ordered = report.targets.toSorted((one, other) => rankOf(one) - rankOf(other));
  const anchors: Anchors = new Map(ordered.map((target, index) => [target, `target-${index + 1}`]));
  const worstCases = [...new Set(ordered.flatMap(({ worstCase }) => worstCase?.text ?? []))];
  const findings = locatedFindings(report);
  const cards = [...anchors]
    .filter(([{ result, history }]) => result !== 'exempt' || history)
    .map(([target, id]) => targetCard(report, target, id, worstCases.indexOf(target.worstCase?.text ?? '') + 1));
  // A note about one target is on its card.
  const notes = findings.filter(({ target }) => !target);
  return pageOf(
    `${TITLES[report.source]}, ${timeText(report.startedAt)}`,
    markup`${summary(report)}
${section('Findings', findingBlocks(findings, 'problem', anchors))}
${section('Not checked', findingBlocks(findings, 'not-checked', anchors))}
${section('Legal holds', findingBlocks(findings.filter(isHold), 'note', anchors))}
${section('Exemptions', exemptions(report, anchors))}
${section('Notes', findingBlocks(notes, 'note', anchors))}
${section('Scope', factList(scopeFacts(report)))}
${section('What no check can see', markup`<ul>${BLIND_SPOTS.map((text) => markup`<li>${text}</li>`)}</ul>`)}
${section('Overview', ordered.length >= OVERVIEW_FROM && overview(report, anchors))}
${section('Targets', cards.length > 0 && [GLOSSARY, cards])}
${section('How the worst cases add up', worstCases.length > 0 && markup`<ol>${worstCases.map((text, index) => markup`<li id="worst-case-${index + 1}">${text}</li>`)}</ol>`)}`,
  );
}

const GLOSSARY = markup`<p class="muted intro">A target is a feature group's online store, its offline store, or a DynamoDB table.
The backlog is the data that is past the limit or, in a table, will not expire in time.
The worst case is the longest time from an event until its data is physically deleted, and has to fit in the promise.</p>`;

const TONES: Readonly<Record<PromiseVerdict, TargetResult>> = {
  kept: 'pass',
  'not-kept': 'finding',
  'not-proven': 'not-checked',
  held: 'held',
};

/** The verdict is the first thing on the page. */
function summary(report: CombinedReport): Markup {
  const { headline, caveats } = verdictOf(report);
  const promise = promiseLine(report);
  const totals = RESULTS.filter((result) => !RARE.includes(result) || countOf(report, result) > 0).map((result) => {
    const total = countOf(report, result);
    return markup`<div class="${total > 0 ? result : 'muted'}"><b>${formatNumber(total)}</b>${RESULT_NAMES[result]}</div>`;
  });
  const stores = promise?.stores.map((text, index) => {
    const verdict = report.promises[index]?.verdict;
    return markup` <span class="${verdict ? TONES[verdict] : 'exempt'}">${text}</span>`;
  });
  return markup`<header class="verdict ${promise ? TONES[promise.verdict] : report.result}"><h1>${promise?.overall ?? headline}${stores}</h1>
<div class="details"><div>${promise && markup`<p class="headline ${report.result}">${headline}</p>`}${caveats.map((caveat) => markup`<p>${caveat}</p>`)}</div>
<div class="totals">${totals}</div></div></header>
<p class="muted title">${TITLES[report.source]}, ${timeText(report.startedAt)}</p>`;
}

function findingBlocks(findings: readonly Located[], level: FindingLevel, anchors: Anchors): Content {
  const link = ({ target, place }: Located): Content =>
    target ? markup`<a href="#${anchors.get(target)}">${place}</a>` : place;
  const blocks = groupFindings(findings, level).map(({ rule, fix, members }) => {
    const rows = byText(members).map(([text, same]) =>
      same.length === 1
        ? markup`<tr><th>${same.map(link)}</th><td>${text}</td></tr>`
        : markup`<tr><td colspan="2"><b>In each of these ${formatNumber(same.length)}:</b> ${text}<div class="places">${same.map((one) => markup`<span>${link(one)}</span> `)}</div></td></tr>`,
    );
    return markup`<div class="rule ${level}"><h3><code>${rule}</code></h3><table>${rows}</table>${fix && markup`<p class="fix"><b>Fix</b> ${fix}</p>`}</div>\n`;
  });
  return blocks.length > 0 && blocks;
}

function exemptions({ targets }: CombinedReport, anchors: Anchors): Content {
  const showsRegion = hasSeveralRegions(targets);
  const rows = targets
    .filter(({ result }) => result === 'exempt')
    .map(
      (target) =>
        markup`<tr id="${anchors.get(target)}${target.history && '-exemption'}"><th>${placeOf(target, showsRegion)}</th><td>${target.exemption} <small>(${target.path})</small></td></tr>`,
    );
  return rows.length > 0 && markup`<div class="rule exempt"><table>${rows}</table></div>`;
}

function overview({ source, targets }: CombinedReport, anchors: Anchors): Markup {
  const showsRegion = hasSeveralRegions(targets);
  const columns = COLUMNS[source];
  const rows = [...anchors].map(([target, id]) => {
    const { result, name, store, account, region } = target;
    const cells = columns.map(
      ({ cell, isNumber }) => markup`<td class="${isNumber && 'number'}">${cell(target) ?? '–'}</td>`,
    );
    return markup`<tr><td>${badge(result)}</td><th><a href="#${id}">${name}</a>${showsRegion && markup` <small>${account} ${region}</small>`}</th><td>${store}</td>${cells}</tr>\n`;
  });
  const titles = columns.map(({ title, isNumber }) => markup`<th class="${isNumber && 'number'}">${title}</th>`);
  return markup`<div class="overview"><table><thead><tr><th>Result</th><th>Name</th><th>Store</th>${titles}</tr></thead><tbody>${rows}</tbody></table></div>`;
}
