import type { AgeBand } from '../../core/report';
import { duration, formatNumber } from '../../core/words';
import { table } from '../terminal';

const BAR_WIDTH = 30;

export function labelOf({ overSeconds: over, upToSeconds: upTo }: AgeBand, words = duration): string {
  if (upTo === 0) return 'in the future';
  return upTo === null ? `over ${words(over)}` : `${over ? words(over) : 'up'} to ${words(upTo)}`;
}

/** One row and one bar for each band, after an empty line. */
export function ageTable(title: string, bands: readonly AgeBand[], limitSeconds: number, words = duration): string[] {
  const most = Math.max(...bands.map(({ count }) => count));
  const rows = bands.map((band) => [
    labelOf(band, words),
    formatNumber(band.count),
    Number(band.overSeconds) >= limitSeconds ? 'old' : '',
    '#'.repeat(Math.ceil((BAR_WIDTH * band.count) / most)),
  ]);
  return rows.length > 0 ? ['', ...table(['AGE', title, '', ''], rows, ['left', 'right', 'left', 'left'])] : [];
}
