import { compareText } from '../../core/names';
import type { AwsOptions } from '../aws';
import { Exit, type Outcome } from '../outcome';
import { mapWithProgress } from '../progress';
import { toText } from '../terminal';
import { Gate } from './gate';
import { readAssembly } from './load/assembly';
import { findEnvironments } from './load/environments';
import { parseParameters } from './load/parameters';
import { selectStacks } from './load/select-stacks';
import { loadStacks } from './load/stacks';
import { toRow } from './output/rows';
import { planLines } from './output/text';
import { Entries } from './rules/entries';

export interface PlanOptions extends AwsOptions {
  readonly stack?: readonly string[];
  readonly parameters?: readonly string[];
  readonly failOn?: readonly string[];
  readonly allow?: readonly string[];
}

/** Compares the app in `folder` with the deployed templates and with the live groups and tables. It only reads. */
export async function plan(folder: string, options: PlanOptions): Promise<Outcome> {
  const gate = new Gate(options.failOn, options.allow);
  const artifacts = selectStacks(readAssembly(folder), options.stack);
  const parametersFor = parseParameters(options.parameters ?? [], artifacts);
  const stacks = await loadStacks(await findEnvironments(artifacts, options), parametersFor);

  const checked = await mapWithProgress('Comparing', new Entries(stacks).pending(), (check) => check());
  const entries = checked.filter((entry) => entry !== undefined).sort((a, b) => compareText(a.path, b.path));

  const rows = entries.map((entry) => toRow(entry, gate));
  const warnings = gate
    .unusedAllowances(entries)
    .map((item) => `--allow ${item} matches no finding. Check the path, in which only * and ** are wildcards.`);
  return {
    exit: rows.some(({ reasons }) => reasons.some(({ fails }) => fails)) ? Exit.FINDINGS : Exit.FINE,
    json: { entries: rows },
    text: toText([...planLines(rows), ...warnings]),
  };
}
