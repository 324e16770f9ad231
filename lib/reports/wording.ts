import type { Finding } from '../core/finding';
import type { CombinedReport, StoreKind, TargetReport, TargetResult } from '../core/report';
import { DAY_SECONDS } from '../core/time';
import { duration, formatNumber, listSome, wholeDays } from '../core/words';

export const STORE_NAMES: Readonly<Record<StoreKind, string>> = {
  online: 'online store',
  offline: 'offline store',
  table: 'table',
};

export const RESULT_NAMES: Readonly<Record<TargetResult, string>> = {
  finding: 'Finding',
  'not-checked': 'Not checked',
  held: 'Held',
  pass: 'Pass',
  exempt: 'Exempt',
};

/** `start` goes before the text, and the fix gets a line of its own. */
export function linesOf({ rule, text, fix }: Pick<Finding, 'rule' | 'text' | 'fix'>, start = ''): string[] {
  return [`${start}${text} [${rule}]`, ...(fix ? [`  ${fix}`] : [])];
}

type Place = Pick<TargetReport, 'name' | 'store'> & Partial<Pick<TargetReport, 'account' | 'region'>>;

export function placeOf({ name, store, account, region }: Place, showsRegion = false): string {
  return `${name} (${STORE_NAMES[store]}${showsRegion ? `, ${account} ${region}` : ''})`;
}

export function worstCaseText({ worstCase }: TargetReport): string | undefined {
  if (!worstCase) return undefined;
  return worstCase.seconds === null ? 'no bound' : wholeDays(worstCase.seconds);
}

/** The total of a period, which is too low if a run could not count all of its changes. */
export function changesText({ store, history }: TargetReport, kind: 'deleted' | 'repaired'): string | undefined {
  const mayBeMore = history?.mayBeMore && (kind === 'repaired') === (store === 'table');
  return history && `${mayBeMore ? 'at least ' : ''}${formatNumber(history[kind])}`;
}

/** Each limit of the period, with what was changed by it. */
export function limitTexts({ store, history }: TargetReport): string[] {
  return (history?.limits ?? []).map(({ limitSeconds, firstRunAt, lastRunAt, wasEnforced, deleted, repaired }) => {
    const changes = store === 'table' ? `${formatNumber(repaired)} repaired` : `${formatNumber(deleted)} deleted`;
    const dates = [...new Set([firstRunAt, lastRunAt].map(dateText))].join(' to ');
    return `${duration(limitSeconds)} (${dates}, ${wasEnforced ? changes : 'not in force'})`;
  });
}

export function timeText(isoTime: string): string {
  return isoTime.replace('T', ' ').replace(/:\d\d(\.\d+)?Z$/, ' UTC');
}

export function dateText(isoTime: string): string {
  return isoTime.replace(/T.*/, '');
}

/** Dates in order, with those that follow each other as ranges. */
export function dateRanges(dates: readonly string[]): string {
  const ranges: { first: string; last: string }[] = [];
  for (const date of dates) {
    const open = ranges.at(-1);
    if (open && Date.parse(date) - Date.parse(open.last) === DAY_SECONDS * 1_000) open.last = date;
    else ranges.push({ first: date, last: date });
  }
  return listSome(ranges.map(({ first, last }) => (first === last ? first : `${first} to ${last}`)));
}

/** When, by whom and on what the command ran, as labels and values. */
export function scopeFacts({
  scope,
  source,
  startedAt,
  finishedAt,
  caller,
  version,
}: CombinedReport): [string, string][] {
  const { maxSeconds, offlineMaxSeconds, since, until = startedAt } = scope;
  const offline = offlineMaxSeconds ?? maxSeconds;
  const facts: [string, string | undefined][] = [
    ['Started', timeText(startedAt)],
    ['Finished', timeText(finishedAt)],
    ['Period', since && `${timeText(since)} to ${timeText(until)}`],
    ['Promise', maxSeconds === undefined ? 'the one that each target has' : duration(maxSeconds)],
    [
      'Offline promise',
      offline === undefined
        ? undefined
        : duration(offline) + (offlineMaxSeconds ? '' : ', because --offline-max was not given'),
    ],
    ['Accounts', scope.accounts.join(', ')],
    ['Regions', scope.regions.join(', ')],
    ['Name filter', scope.names?.join(', ')],
    ['Tag filter', scope.tags?.join(', ')],
    ['Enforcer filter', scope.enforcers?.join(', ')],
    ['Other buckets', scope.buckets?.join(', ')],
    ['Caller', caller],
    ['Roles', scope.roles?.join(', ')],
    ['Version', `feature-ttl ${source} ${version}`],
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== undefined);
}
