import { sum } from '../../../core/lists';
import type { AgeBand, StoreFigures, TargetHistory, TargetReport } from '../../../core/report';
import { DAY_SECONDS } from '../../../core/time';
import { count, duration, formatNumber } from '../../../core/words';
import { dateText, RESULT_NAMES } from '../../../reports/wording';
import { markup, type Markup } from './markup';

interface Bar {
  readonly label: string;
  /** Undefined if it was not counted. */
  readonly count?: number;
  readonly isOutside: boolean;
}

const WIDTH = 380;
const BASELINE = 72;
const TALLEST = 44;
const MAX_BAR_WIDTH = 44;
const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact' });
const SHORT_UNITS = [
  ['d', DAY_SECONDS],
  ['h', 3_600],
  ['min', 60],
] as const;

/** The data by age, with a line at the limit. The items of a table with no known ages are shown by expiry. */
export function ageChart({ figures, limitSeconds }: TargetReport): Markup | undefined {
  if (!figures) return undefined;
  const bars = figures.ages ? ageBars(figures.ages, limitSeconds) : expiryBars(figures);
  const when = figures.deleted + figures.repaired > 0 ? ', before the run changed them' : '';
  const caption = `${figures.unit}s by ${figures.ages ? 'age' : 'expiry'}${when}`;
  const slot = WIDTH / bars.length;
  const width = Math.min(slot - 8, MAX_BAR_WIDTH);
  const most = Math.max(1, ...bars.map((bar) => bar.count ?? 0));
  const limitX = round(slot * (bars.findLastIndex((bar) => !bar.isOutside) + 1));
  const drawn = bars.map(({ label, count: amount, isOutside }, index) => {
    const middle = round(slot * (index + 0.5));
    // A few old records among millions are the point of the chart, so a bar is never too low to see.
    const height = amount ? round(Math.max(2, (TALLEST * amount) / most)) : 0;
    const kind = amount ? (isOutside ? 'outside' : 'inside') : 'empty';
    return markup`<g class="${kind}">
${height > 0 && markup`<rect x="${round(middle - width / 2)}" y="${round(BASELINE - height)}" width="${round(width)}" height="${height}"/>`}
<text x="${middle}" y="${round(BASELINE - height - 4)}">${amount === undefined ? 'not counted' : COMPACT.format(amount)}</text>
<text class="axis" x="${middle}" y="${BASELINE + 13}">${label}</text></g>`;
  });
  const description = bars.map(
    (bar) => `${bar.label}: ${bar.count === undefined ? 'not counted' : formatNumber(bar.count)}`,
  );
  const isLabelLeft = limitX > WIDTH / 2;
  return markup`<figure><figcaption>${caption}</figcaption>
<svg viewBox="0 0 ${WIDTH} 90" role="img" aria-label="${caption}. ${description.join(', ')}">
<path class="baseline" d="M0 ${BASELINE}.5H${WIDTH}"/>${drawn}<path class="limit" d="M${limitX} 3V${BASELINE + 4}"/>
<text class="${isLabelLeft ? 'before' : 'after'}" x="${round(limitX + (isLabelLeft ? -5 : 5))}" y="11">limit: ${duration(limitSeconds)}</text>
</svg></figure>`;
}

/** One mark for each day of the period. The marks differ in height too, for a page that is printed in grey. */
export function runChart({ days, daysWithoutRun, runs }: TargetHistory, since: string, until: string): Markup {
  const dayOf = (time: string): number => Math.floor((Date.parse(time) - Date.parse(since)) / 1_000 / DAY_SECONDS);
  const slot = WIDTH / (dayOf(until) + 1);
  const mark = (date: string, kind: string, height: number, title: string): Markup =>
    markup`<rect class="${kind}" x="${round(dayOf(date) * slot + 0.5)}" y="${15 - height}" width="${round(slot * 0.8)}" height="${height}"><title>${date}: ${title}</title></rect>`;
  return markup`<figure><figcaption>runs by day <span><i class="pass"></i>pass <i class="finding"></i>finding <i class="not-checked"></i>not checked <i class="missed"></i>no run</span></figcaption>
<svg viewBox="0 0 ${WIDTH} 30" role="img" aria-label="${count(runs, 'run')}, and ${count(daysWithoutRun.length, 'day')} with no run">
<path class="baseline" d="M0 15.5H${WIDTH}"/>
${Object.entries(days).map(([date, result]) => mark(date, result, result === 'pass' ? 7 : 14, RESULT_NAMES[result]))}
${daysWithoutRun.map((date) => mark(date, 'missed', 7, 'No run'))}
<text class="axis after" x="0" y="28">${dateText(since)}</text><text class="axis before" x="${WIDTH}" y="28">${dateText(until)}</text>
</svg></figure>`;
}

function ageBars(ages: readonly AgeBand[], limitSeconds: number): Bar[] {
  const bars = ages
    .filter((band) => band.upToSeconds !== 0 || band.count > 0)
    .map(({ overSeconds, upToSeconds, count: amount }): Bar => {
      const label = upToSeconds === null ? `>${short(overSeconds ?? 0)}` : `≤${short(upToSeconds)}`;
      return {
        label: upToSeconds === 0 ? 'future' : label,
        count: amount,
        isOutside: (overSeconds ?? 0) >= limitSeconds,
      };
    });
  // An offline store in the Glue format is listed only up to the limit.
  return bars.some((bar) => !bar.isOutside) ? bars : [{ label: `≤${short(limitSeconds)}`, isOutside: false }, ...bars];
}

function expiryBars({ counts }: StoreFigures): Bar[] {
  const { expired = 0, inTime = 0, expiresLate = 0, ...others } = counts;
  return [
    { label: 'expired', count: expired, isOutside: false },
    { label: 'in time', count: inTime, isOutside: false },
    { label: 'later', count: expiresLate, isOutside: true },
    { label: 'never', count: sum(Object.values(others), Number), isOutside: true },
  ];
}

function short(seconds: number): string {
  const [unit, length] = SHORT_UNITS.find(([, one]) => seconds >= one) ?? ['s', 1];
  return `${round(seconds / length)}${unit}`;
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}
