import { isHeld } from '../../../core/legal-hold';
import { sum } from '../../../core/lists';
import type { AgeBand, StoreFigures, TargetHistory, TargetReport, TargetResult } from '../../../core/report';
import { dateOf, DAY_SECONDS } from '../../../core/time';
import { count, duration, formatNumber } from '../../../core/words';
import { dateText, RESULT_NAMES } from '../../../reports/wording';
import { markup, type Markup } from './markup';

interface Bar {
  readonly label: string;
  /** Undefined if it was not counted. */
  readonly count?: number;
  readonly kind: 'inside' | 'leaving' | 'outside';
}

/** The rules that count a backlog. */
const LATE = /^(records-overdue|offline-past-|items-)/;
const WIDTH = 380;
const LABEL_WIDTH = 150;
const LONGEST_BAR = 160;
const ROW_HEIGHT = 16;
const MARK_HEIGHTS: Partial<Record<TargetResult, number>> = { pass: 7, held: 10 };

/** The data that the last scan found, in the same rows for every store. Only what a finding counts is red. */
export function ageChart(target: TargetReport): Markup | undefined {
  const { figures, limitSeconds } = target;
  if (!figures) return undefined;
  const bars = barsOf(target, figures);
  const caption = `${figures.unit}s by ${figures.unit === 'item' ? 'expiry' : 'age'} at the last scan, with a limit of ${duration(limitSeconds)}`;
  const most = Math.max(1, ...bars.map((bar) => bar.count ?? 0));
  const textOf = (bar: Bar): string => (bar.count === undefined ? 'not counted' : formatNumber(bar.count));
  const drawn = bars.map((bar, index) => {
    const top = index * ROW_HEIGHT + 2;
    // A few old records among millions are the point of the chart, so a bar is never too short to see.
    const width = bar.count ? round(Math.max(2, (LONGEST_BAR * bar.count) / most)) : 0;
    return markup`<g class="${bar.count ? bar.kind : 'empty'}"><text class="axis after" x="0" y="${top + 9}">${bar.label}</text>
${width > 0 && markup`<rect x="${LABEL_WIDTH}" y="${top}" width="${width}" height="11"/>`}
<text class="after" x="${round(LABEL_WIDTH + width + 4)}" y="${top + 9}">${textOf(bar)}</text></g>`;
  });
  const height = bars.length * ROW_HEIGHT;
  return markup`<figure><figcaption>${caption}</figcaption>
<svg viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${caption}. ${bars.map((bar) => `${bar.label}: ${textOf(bar)}`).join(', ')}">
<path class="baseline" d="M${LABEL_WIDTH - 0.5} 0V${height}"/>${drawn}</svg></figure>`;
}

/** One mark for each day of the period. The marks differ in height too, for a page that is printed in grey. */
export function runChart({ days, daysWithoutRun, runs }: TargetHistory, since: string, until: string): Markup {
  const dayOf = (time: string): number => Math.floor((Date.parse(time) - Date.parse(since)) / 1_000 / DAY_SECONDS);
  const lastDay = dateOf(Date.parse(until) - 1);
  const slot = WIDTH / Math.max(1, dayOf(lastDay) + 1, ...Object.keys(days).map((date) => dayOf(date) + 1));
  const mark = (date: string, kind: string, height: number, title: string): Markup =>
    markup`<rect class="${kind}" x="${round(dayOf(date) * slot + 0.5)}" y="${15 - height}" width="${round(slot * 0.8)}" height="${height}"><title>${date}: ${title}</title></rect>`;
  return markup`<figure><figcaption>runs by day <span><i class="pass"></i>pass <i class="finding"></i>finding <i class="not-checked"></i>not checked ${Object.values(days).includes('held') && markup`<i class="held"></i>held `}<i class="missed"></i>no run</span></figcaption>
<svg viewBox="0 0 ${WIDTH} 30" role="img" aria-label="${count(runs, 'run')}, and ${count(daysWithoutRun.length, 'day')} with no run">
<path class="baseline" d="M0 15.5H${WIDTH}"/>
${Object.entries(days).map(([date, result]) => mark(date, result, MARK_HEIGHTS[result] ?? 14, RESULT_NAMES[result]))}
${daysWithoutRun.map((date) => mark(date, 'missed', 7, 'No run'))}
<text class="axis after" x="0" y="28">${dateText(since)}</text><text class="axis before" x="${WIDTH}" y="28">${lastDay}</text>
</svg></figure>`;
}

function barsOf({ limitSeconds, result, findings }: TargetReport, figures: StoreFigures): Bar[] {
  const { unit, backlog, deleted, repaired, counts } = figures;
  const { within, past } = unit === 'item' ? itemsOf(figures) : splitAt(limitSeconds, figures.ages ?? []);
  const isLate = result === 'finding' && findings.some(({ rule, level }) => level === 'problem' && LATE.test(rule));
  const [overdue, changed, future] = [isLate ? backlog : 0, deleted + repaired, counts.future ?? 0];
  return [
    { label: 'Within the limit', count: within, kind: 'inside' },
    { label: `Past it, ${unit === 'item' ? 'repaired' : 'deleted'} by that run`, count: changed, kind: 'leaving' },
    {
      label: `Past it, ${isHeld(findings) ? 'under a legal hold' : 'waiting for deletion'}`,
      count: Math.max(0, past - changed - overdue),
      kind: 'leaving',
    },
    { label: 'Past it, and a finding', count: overdue, kind: 'outside' },
    ...(future > 0 ? [{ label: 'Dated in the future', count: future, kind: 'outside' as const }] : []),
  ];
}

/** An offline store in the Glue format is listed only up to the limit, so it has no band within it. */
function splitAt(limitSeconds: number, ages: readonly AgeBand[]): { within?: number; past: number } {
  const isPast = ({ overSeconds }: AgeBand): boolean => (overSeconds ?? 0) >= limitSeconds;
  const within = ages.filter((band) => !isPast(band) && band.upToSeconds !== 0);
  const total = (bands: readonly AgeBand[]): number => sum(bands, (band) => band.count);
  return { within: within.length > 0 ? total(within) : undefined, past: total(ages.filter(isPast)) };
}

function itemsOf({ counts }: StoreFigures): { within: number; past: number } {
  const { inTime = 0, outliving = 0, notSelected = 0 } = counts;
  return { within: inTime + outliving, past: sum(Object.values(counts), Number) - inTime - outliving - notSelected };
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}
