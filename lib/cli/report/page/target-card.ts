import type { CombinedReport, TargetReport, TargetResult } from '../../../core/report';
import { DAY_SECONDS } from '../../../core/time';
import { count, duration } from '../../../core/words';
import { VERDICT_NAMES, verdictFor } from '../../../reports/promise-line';
import {
  changesText,
  dateRanges,
  dateText,
  limitTexts,
  RESULT_NAMES,
  STORE_NAMES,
  timeText,
  worstCaseText,
} from '../../../reports/wording';
import { ageChart, runChart } from './charts';
import { markup, type Content, type Markup } from './markup';

export function badge(result: TargetResult): Markup {
  return markup`<span class="badge ${result}">${RESULT_NAMES[result]}</span>`;
}

/** A label with no value is left out. */
export function factList(facts: readonly (readonly [label: string, value: Content])[]): Markup {
  return markup`<dl>${facts.map(([label, value]) => (value ? markup`<dt>${label}</dt><dd>${value}</dd>` : undefined))}</dl>`;
}

/** `footnote` is the number under which the page explains this target's worst case. */
export function targetCard(report: CombinedReport, target: TargetReport, id: string, footnote: number): Markup {
  const { name, store, account, region, path, result, history, findings } = target;
  const { since, until = report.startedAt } = report.scope;
  const heading = markup`<header>${badge(result)}<h3>${name}</h3>
<span class="muted">${[STORE_NAMES[store], account, region, path].filter(Boolean).join(' · ')}</span></header>`;
  return markup`<article id="${id}">${heading}<div class="columns">
${factList([...dataFacts(target, footnote), ...historyFacts(target)])}
<div>${ageChart(target) ?? markup`<p class="no-chart">No ages were read.</p>`}${history && since && runChart(history, since, until)}</div>
</div>
${findings.length > 0 && markup`<ul>${findings.map(({ level, text, fix }) => markup`<li class="${level}">${text} ${level === 'note' && fix}</li>`)}</ul>`}
</article>\n`;
}

function dataFacts(target: TargetReport, footnote: number): [string, Content][] {
  const { limitSeconds, liveTtl, figures, scannedAt, worstCase, history } = target;
  const bound = worstCase?.seconds === null ? 'No bound is known' : `${worstCaseText(target)} after an event`;
  return [
    ['Promise', promiseText(target)],
    ['Limit', duration(limitSeconds)],
    ['TTL setting', liveTtl],
    ['Backlog', figures && count(figures.backlog, figures.unit)],
    ['Oldest data', oldestText(target)],
    ['Deleted by', figures?.oldestGoneBy && dateText(figures.oldestGoneBy)],
    ['Worst case', worstCase ? markup`${bound} <a href="#worst-case-${footnote}">[${footnote}]</a>` : 'Not known'],
    ['Last full scan', history && scannedAt && timeText(scannedAt)],
  ];
}

function promiseText(target: TargetReport): string | undefined {
  const { history, promiseSeconds } = target;
  const verdict = verdictFor(target);
  const {
    seconds = [Number(promiseSeconds)],
    daysNotKept = [],
    daysNotProven = [],
    daysHeld = [],
  } = { ...history?.promise };
  const days = dateRanges(verdict === 'not-kept' ? daysNotKept : verdict === 'held' ? daysHeld : daysNotProven);
  return (
    verdict && `Gone within ${seconds.map(duration).join(' or ')}: ${VERDICT_NAMES[verdict]}${days && ` on ${days}`}`
  );
}

function oldestText({ figures, scannedAt, store }: TargetReport): string | undefined {
  if (!figures) return undefined;
  const { oldestEventTime: oldest, ages } = figures;
  if (oldest === undefined) {
    if (!ages || scannedAt === undefined) return 'Not known';
    return store === 'offline' ? 'None past the limit' : 'None found';
  }
  const days = Math.floor((Date.parse(scannedAt ?? '') - Date.parse(oldest)) / 1_000 / DAY_SECONDS);
  return dateText(oldest) + (days > 0 ? `, ${count(days, 'day')} old at the scan` : '');
}

function historyFacts(target: TargetReport): [string, Content][] {
  const { history, store } = target;
  if (!history) return [];
  const { enforcer, mode, lastRunAt, runs, daysWithoutRun } = history;
  const kind = store === 'table' ? 'repaired' : 'deleted';
  return [
    ['Last run', lastRunAt ? timeText(lastRunAt) : 'None in this period'],
    ['In this period', `${count(runs, 'run')}, ${changesText(target, kind)} ${kind}`],
    ['Limits', limitTexts(target).length > 0 && limitTexts(target).map((text) => markup`<div>${text}</div>`)],
    ['Days with no run', dateRanges(daysWithoutRun) || 'None'],
    ['Enforcer', mode ? `${enforcer} (${mode})` : enforcer],
  ];
}
