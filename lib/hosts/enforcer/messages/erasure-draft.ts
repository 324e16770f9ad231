import { ERASE_PREFIX, stackNameOf } from '../../../core/enforcer-config';
import type { Run } from '../../../core/enforcer-protocol';
import type { Finding } from '../../../core/finding';
import { commandLine, listSome } from '../../../core/words';
import { linesOf } from '../../../reports/wording';
import { nameOfNews, readOutcome, type ErasureOutcome } from '../erasure/outcome';
import { RequestFiles } from '../erasure/request-files';
import { requestFinding } from '../erasure/rules';
import { enforcerOf, runId, type Invocation } from '../run';
import { isDueAgain, isUrgent } from './news';
import type { Draft, Message } from './sent-messages';
import { subjectLine, toText } from './text';

/** SNS takes 256 KB. The rest follows after the next run. */
const MAX_FINDINGS = 50;

/** A finding, with the name by which it is remembered, and whether it is sent again while it lasts. */
type Item = Finding & { readonly name: string; readonly reference?: string; readonly isRepeated: boolean };

/** The message about erasure requests. Undefined for an enforcer that has nothing to do with any. */
export async function erasureDraft(
  invocation: Invocation,
  run: Run,
  targetKeys: readonly string[],
): Promise<Draft | undefined> {
  const hasTargets = targetKeys.some((key) => key.startsWith(ERASE_PREFIX));
  const outcome = await outcomeOf(invocation, run, hasTargets);
  if (!outcome) return undefined;
  const { events } = outcome;
  const items: Item[] = [
    ...events.flatMap(({ finding, ...event }) => (finding ? [{ ...finding, ...event, isRepeated: false }] : [])),
    ...outcome.findings.map((one) => ({ ...one, name: nameOfNews(one), isRepeated: one.level !== 'note' })),
  ];
  const open = new Set([...events, ...items].map(({ name }) => name));

  return ({ erasures: told = {} }, now) => {
    const findings = items
      .filter(({ name, isRepeated }) => (isRepeated ? isDueAgain(told[name], now) : !(name in told)))
      .slice(0, MAX_FINDINGS);
    const completed = events.filter(({ name, finding }) => !finding && !(name in told));
    // A wait counts from its notice, also if a run fails before that time is in the store's history.
    const isRecentNotice = (name: string, at: number): boolean =>
      name.startsWith('erasure-resumes') && !isDueAgain(at, now);
    const kept = Object.entries(told).filter(([name, at]) => open.has(name) || isRecentNotice(name, at));
    return {
      message: messageOf(
        invocation,
        run,
        findings,
        completed.map(({ reference }) => reference),
      ),
      toldAt: (time) => ({
        erasures: Object.fromEntries([
          ...kept,
          ...[...findings, ...completed].map(({ name }) => [name, time] as const),
        ]),
      }),
    };
  };
}

/** If no step of this run has worked on the open requests, nothing else would raise the alarm. */
async function outcomeOf(invocation: Invocation, run: Run, hasTargets: boolean): Promise<ErasureOutcome | undefined> {
  const outcome = await readOutcome(invocation);
  if (hasTargets && outcome && outcome.runId >= runId(run)) return outcome;
  const files = new RequestFiles(invocation);
  if (!hasTargets && (!outcome || (await files.list()).length === 0)) return undefined;
  const finding = hasTargets
    ? requestFinding('erasure-not-run', {})
    : requestFinding('erasure-no-subjects', { uri: files.uri });
  invocation.publish({ Enforcer: enforcerOf(run).name }, { Findings: 1 });
  return { runId: runId(run), findings: [{ ...finding, about: '' }], events: outcome?.events ?? [] };
}

function messageOf(
  { config }: Invocation,
  run: Run,
  findings: readonly Item[],
  completed: readonly string[],
): Message | undefined {
  if (findings.length + completed.length === 0) return undefined;
  const { account, region } = enforcerOf(run);
  const stack = stackNameOf(config);
  const reference = findings.find((one) => one.reference)?.reference ?? completed[0];
  const body = toText([
    ...[`Account ${account}, region ${region}, stack ${stack}`, ''],
    ...findings.flatMap((finding) => linesOf(finding, '- ')),
    ...(completed.length > 0 ? [`- Complete: ${listSome(completed, MAX_FINDINGS)}.`] : []),
    '',
    `To see more: ${commandLine('report', ...(reference ? [`--erasure=${reference}`] : []), '--region', region)}`,
  ]);
  const needsPerson = findings.some((finding) => finding.level !== 'note' && isUrgent(finding));
  return { subject: subjectLine(needsPerson, `erasure requests in ${stack}`), body, isUrgent: needsPerson };
}
