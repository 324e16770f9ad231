import { ERASE_PREFIX, stackNameOf } from '../../../core/enforcer-config';
import type { Run } from '../../../core/enforcer-protocol';
import { commandLine, listSome } from '../../../core/words';
import { linesOf } from '../../../reports/wording';
import { nameOfNews, readOutcome, type ErasureNews, type ErasureOutcome } from '../erasure/outcome';
import { RequestFiles } from '../erasure/request-files';
import { requestFinding } from '../erasure/rules';
import { enforcerOf, runId, type Invocation } from '../run';
import { isDueAgain, isUrgent } from './news';
import type { Draft, Message } from './sent-messages';
import { subjectLine, toText } from './text';

/** SNS takes 256 KB. The rest follows after the next run. */
const MAX_FINDINGS = 50;

/** The message about erasure requests. Undefined for an enforcer that has nothing to do with any. */
export async function erasureDraft(
  invocation: Invocation,
  run: Run,
  targetKeys: readonly string[],
): Promise<Draft | undefined> {
  const hasTargets = targetKeys.some((key) => key.startsWith(ERASE_PREFIX));
  const outcome = await outcomeOf(invocation, run, hasTargets);
  if (!outcome) return undefined;
  const open = new Set(outcome.findings.map(nameOfNews));
  // The step is tried again if any topic refuses.
  const ofCompleted = outcome.completed.length > 0 ? [`completed ${outcome.runId}`] : [];

  return ({ erasures: told = {}, unsent = { findings: [], completed: [] } }, now) => {
    const isDue = (finding: ErasureNews['findings'][number]): boolean =>
      finding.level === 'note' ? !(nameOfNews(finding) in told) : isDueAgain(told[nameOfNews(finding)], now);
    const missed = unsent.findings.filter((finding) => !open.has(nameOfNews(finding)));
    const findings = [...missed, ...outcome.findings.filter(isDue)].slice(0, MAX_FINDINGS);
    const untold = ofCompleted.some((name) => name in told) ? [] : outcome.completed;
    const completed = [...new Set([...unsent.completed, ...untold])];
    const stillOpen = Object.entries(told).filter(([name]) => open.has(name));
    const sent = [...findings.map(nameOfNews).filter((name) => open.has(name)), ...ofCompleted];
    return {
      message: messageOf(invocation, run, { findings, completed }),
      toldAt: (time) => ({
        erasures: Object.fromEntries([...stillOpen, ...sent.map((name) => [name, time] as const)]),
        unsent: undefined,
      }),
      ifRefused: { unsent: { findings: findings.filter(({ rule }) => rule === 'erasure-returned'), completed } },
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
  return { runId: runId(run), findings: [{ ...finding, about: '' }], completed: [] };
}

function messageOf({ config }: Invocation, run: Run, { findings, completed }: ErasureNews): Message | undefined {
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
