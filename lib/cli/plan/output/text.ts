import { groupBy } from '../../../core/lists';
import { table } from '../../terminal';
import { VERDICTS, type Verdict } from '../catalogue/plan-rule';
import type { Row } from './rows';

const inWords = (verdict: Verdict): string => verdict.replace('-', ' ');

/** The plan for people: a table, the reasons, and the totals. */
export function planLines(entries: readonly Row[]): string[] {
  if (entries.length === 0) return ['The app and its deployed stacks have no feature groups or tables.'];
  const rows = entries.map((entry) => [
    inWords(entry.verdict) + (entry.needsImport ? ' (import)' : ''),
    entry.kind,
    entry.path,
    entry.name ?? '-',
    ttlCell(entry),
  ]);
  const totals = VERDICTS.flatMap((verdict) => {
    const { length } = entries.filter((entry) => entry.verdict === verdict);
    return length === 0 ? [] : [`${length} ${inWords(verdict)}`];
  });
  const imports = entries.filter(({ needsImport }) => needsImport).length;
  const importNote = imports > 0 ? ` A plain "cdk deploy" fails: ${imports} must be imported.` : '';
  const environments = new Set(entries.map(({ account, region }) => `${account}/${region}`));
  const failing = new Set(
    entries.flatMap(({ reasons }) => reasons.filter(({ fails }) => fails).map(({ rule }) => rule)),
  );
  return [
    ...table(['VERDICT', 'KIND', 'CONSTRUCT', 'NAME', 'TTL'], rows),
    ...reasonLines(entries),
    '',
    `In ${[...environments].join(', ')}: ${totals.join(', ')}.${importNote}`,
    ...(failing.size > 0 ? [`The exit code is 2 because of: ${[...failing].join(', ')}.`] : []),
  ];
}

function ttlCell({ liveTtl, declaredTtl, verdict }: Row): string {
  if (!declaredTtl) return verdict === 'unknown' ? '?' : '-';
  const isSame =
    !liveTtl ||
    ('seconds' in liveTtl && 'seconds' in declaredTtl
      ? liveTtl.seconds === declaredTtl.seconds
      : liveTtl.text === declaredTtl.text);
  if (isSame) return declaredTtl.text;
  return verdict === 'drifted'
    ? `${liveTtl.text}, declared ${declaredTtl.text}`
    : `${liveTtl.text} -> ${declaredTtl.text}`;
}

/** Rows with the same reasons share one section, and advice is printed only the first time that it applies. */
function reasonLines(rows: readonly Row[]): string[] {
  const explained = rows.flatMap(({ path, reasons }) => {
    const shown = reasons.filter(({ rule, fails }) => fails || rule !== 'resource-created');
    shown.sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
    return shown.length > 0 ? [{ path, reasons: shown }] : [];
  });
  const advisedAt = new Map<string, string | undefined>();
  const lines: string[] = [];
  for (const section of groupBy(explained, ({ reasons }) => JSON.stringify(reasons)).values()) {
    lines.push('', ...section.map(({ path }) => path));
    for (const { verdict, rule, text, advice, allowed } of section[0].reasons) {
      lines.push(`  ${inWords(verdict)} [${rule}]${allowed ? ' (allowed)' : ''}: ${text}`);
      if (advice === undefined) continue;
      if (!advisedAt.has(advice)) {
        advisedAt.set(advice, section[0].path);
        lines.push(`    ${advice}`);
      } else if (advisedAt.get(advice) !== section[0].path)
        lines.push(`    See the advice for ${advisedAt.get(advice)}.`);
    }
  }
  return lines;
}
