import type { EnforcerTarget } from '../../../core/enforcer-config';
import { matchesOf } from '../../../core/item-selection';
import { holdFinding, holdNames } from '../../../core/legal-hold';
import { reportTime } from '../../../core/report';
import { commandLine, count, duration, printable, typedDuration } from '../../../core/words';
import { KEEP_HOLDING, whyWaiting } from '../../../engine/rules';
import { linesOf, STORE_NAMES, timeText } from '../../../reports/wording';
import { limitOf } from '../history';
import { needsPerson, type Notice, type TargetNews } from './news';

/** Whose message it is. */
export interface Sender {
  readonly name: string;
  readonly stack: string;
  readonly account: string;
  readonly region: string;
}

/** A message's contents. */
export interface MessageParts {
  readonly news: readonly TargetNews[];
  /** The number of targets whose news did not fit. The next run sends it. */
  readonly leftOut: number;
  /** Sentences that are not about a present target. */
  readonly remarks: readonly string[];
}

/** SNS takes fewer than 100 characters. */
const MAX_SUBJECT_LENGTH = 99;

export function subjectOf({ news }: MessageParts, { stack }: Sender): string {
  const urgent = news.filter(needsPerson);
  const names = [...new Set((urgent.length > 0 ? urgent : news).map(({ target }) => target.name))];
  const what = urgent.some(({ notice }) => notice) ? 'data will be deleted in' : 'data retention in';
  const others = names.length > 1 ? ` and ${names.length - 1} more` : '';
  return subjectLine(urgent.length > 0, `${what} ${[stack, ...names.slice(0, 1)].join(', ')}${others}`);
}

export function subjectLine(isUrgent: boolean, text: string): string {
  return printable(`${isUrgent ? 'Action needed' : 'For information'}: ${text}`).slice(0, MAX_SUBJECT_LENGTH);
}

export function bodyOf({ news, leftOut, remarks }: MessageParts, sender: Sender): string {
  const { name, stack, account, region } = sender;
  const [urgent, others] = [news.filter(needsPerson), news.filter((one) => !needsPerson(one))];
  const section = (title: string, blocks: string[]): string[] => (blocks.length > 0 ? [title, ...blocks] : []);
  const options = ['--enforcer', name, '--region', region];
  return [
    toText([`Account ${account}, region ${region}, stack ${stack}`]),
    ...section(
      'NEEDS A PERSON NOW',
      urgent.map((one) => blockOf(one, sender)),
    ),
    ...section('FOR INFORMATION', [
      ...others.map((one) => blockOf(one, sender)),
      ...remarks.map((one) => toText([one])),
    ]),
    ...(leftOut > 0
      ? [`The news of ${count(leftOut, 'more target')} did not fit, and follows after the next run.`]
      : []),
    toText([
      `To see all targets: ${commandLine('report', ...options)}`,
      ...(urgent.length > 0 ? [`To confirm a fix: ${commandLine('run', '--wait', ...options)}`] : []),
    ]),
  ].join('\n\n');
}

/** All that a message says about one target. */
export function blockOf(news: TargetNews, sender: Sender): string {
  const { target, notice, endedWait, holds, findings, goneRules, outcome } = news;
  const { deleted, repaired, unit = 'record' } = outcome;
  const hasData =
    findings.some(({ rule }) => /^(records|items|deletions)-/.test(rule)) || notice?.announced.count?.backlog;
  const listing = hasData ? listCommand(target, sender) : undefined;
  const lines = [
    ...(holds ? holdLines(holds) : []),
    ...(notice ? noticeLines(notice, target, sender) : []),
    endedWait?.isInForce &&
      `- The waiting period has ended. The limit of ${duration(endedWait.limitSeconds)} is now in force.`,
    endedWait?.isInForce === false &&
      `- The deletions by a limit of ${duration(endedWait.limitSeconds)} were cancelled.`,
    ...findings.flatMap((finding) => linesOf(finding, '- ')),
    goneRules.length > 0 && `- No longer found: ${goneRules.join(', ')}.`,
    deleted > 0 && `- This run deleted ${count(deleted, unit)}.`,
    repaired > 0 && `- This run set or shortened the expiry of ${count(repaired, unit)}.`,
    listing && `- To see the data, with no change to it: ${listing}`,
  ].filter((line) => typeof line === 'string');
  return toText([`${target.name} (${STORE_NAMES[target.store]}, ${target.path})`, ...lines]);
}

function holdLines({ now: references, lifted }: NonNullable<TargetNews['holds']>): string[] {
  const ended = `- It is no longer under ${holdNames(lifted)}.`;
  if (references.length === 0)
    return [`${ended} Before the enforcer deletes anything, its waiting period starts again.`];
  const { rule, text } = holdFinding({ references });
  return [...(lifted.length > 0 ? [ended] : []), `- ${text} [${rule}]`];
}

function noticeLines(
  { announced, startsAt, isReminder, wasHeld }: Notice,
  { store }: EnforcerTarget,
  { stack }: Sender,
): string[] {
  const why = whyWaiting({ limitSeconds: announced.limit.seconds, wasHeld });
  const from = timeText(reportTime(startsAt));
  const { backlog, unit = 'record' } = { ...announced.count };
  const lines =
    backlog === 0
      ? [`- The ${why}, and would delete nothing today. From ${from}, data is deleted when it passes that limit.`]
      : [
          `- ${isReminder ? 'Last notice: t' : 'T'}he ${why}. From ${from}, all data that is past it ` +
            `will be deleted permanently.${backlog === undefined ? '' : ` Today that is ${count(backlog, unit)}.`}`,
        ];
  const cancel =
    store === 'online'
      ? `deploy the stack ${stack} with the right ttl now: new writes already take the new one`
      : `deploy the stack ${stack} before that time, with the right ttl or with EnforcementMode.REPORT_ONLY`;
  return [...lines, wasHeld ? `  ${KEEP_HOLDING}` : `  If the limit is right, do nothing. To cancel, ${cancel}.`];
}

/** Undefined if the command's options can't say which items the target selects. */
function listCommand(target: EnforcerTarget, { region }: Sender): string | undefined {
  const { store, name, fromAttribute, convert, items } = target;
  const limit = typedDuration(limitOf(target).seconds);
  const command = (...words: string[]): string => commandLine(...words, '--region', region);
  if (store === 'offline') return command('sweep', name, '--offline', '--older-than', limit);
  if (store === 'online') return command('sweep', name, '--older-than', limit, '--list', `${name}.jsonl`);

  const matches = matchesOf(items);
  if (matches.some((match) => match.attribute.includes('=') || ('value' in match && match.value.endsWith('*'))))
    return undefined;
  const options = [
    ...(fromAttribute === undefined ? [] : [`--from=${fromAttribute}`]),
    ...matches.map((match) => `--where=${match.attribute}=${'value' in match ? match.value : `${match.prefix}*`}`),
    ...(convert ? ['--convert'] : []),
  ];
  return command('backfill', name, '--ttl', limit, ...options, '--list', `${name}.jsonl`);
}

/** A name can't start a line of its own, or hide the text around it. */
export function toText(lines: readonly string[]): string {
  return lines.map(printable).join('\n');
}
