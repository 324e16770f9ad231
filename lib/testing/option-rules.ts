import { isDate } from 'node:util/types';
import { show, unknownPropProblems } from '../core/problems';
import { DEFAULT_ASSUMPTIONS, type Assumptions } from './assumptions';
import type { LocalFeatureStoreOptions } from './options';

type Choices = { [Name in keyof Assumptions as Assumptions[Name] extends string ? Name : never]: Assumptions[Name][] };

const CHOICES: Readonly<Record<string, readonly unknown[]>> = {
  ttlUpdateStatus: ['reported', 'untouched'],
  overlappingUpdate: ['refused', 'queued'],
  emptyTtl: ['removes', 'ignored', 'refused'],
  removedTtl: ['absent', 'empty', 'nulls'],
  ttlReadBack: ['as-sent', 'in-seconds'],
  equalEventTime: ['ignored', 'overwrites'],
  equalDeleteTime: ['too-early', 'deletes'],
  hardDeleteAfterSoft: ['if-later', 'always', 'ignored'],
  eventTimePrecision: ['microseconds', 'milliseconds', 'seconds'],
  eventTimeDecimals: ['up-to-nine', 'zero-or-three'],
  repeatedIdentifier: ['refused', 'read-once'],
  emptyMembers: ['omitted', 'nulls'],
  lineBreaks: ['fails-record', 'fails-call', 'accepted'],
  crossAccountRole: ['accepted', 'refused'],
  collectionAddition: ['added', 'refused', 'fails', 'plain'],
  upgradeStatus: ['reported', 'untouched'],
  ttlAfterUpgrade: ['kept', 'removed'],
  provisionedUpgrade: ['accepted', 'refused'],
  recordBeforeUpgrade: ['updated', 'refused'],
  expiryAfterUpdate: ['moves', 'stays'],
} satisfies Choices;

/** A mistyped option would let a test pass under another assumption than the one it asked for. */
export function optionProblems(options: LocalFeatureStoreOptions): string[] {
  const { now, region, account, assumptions = {} } = options;
  const problems = [
    ...unknownPropProblems('', options, ['now', 'region', 'account', 'assumptions', 'intercept']),
    ...unknownPropProblems('assumptions.', assumptions, Object.keys(DEFAULT_ASSUMPTIONS)),
  ];
  if (now !== undefined && !(isDate(now) && Number.isFinite(now.getTime()))) {
    problems.push(`now is ${show(now)}. Pass a valid Date.`);
  }
  if (region !== undefined && !/^[a-z]+(-[a-z]+)+-\d+$/.test(region)) {
    problems.push(`region is ${show(region)}. Use a region's code, such as us-east-1.`);
  }
  if (account !== undefined && !/^\d{12}$/.test(account)) problems.push(`account is ${show(account)}. Use 12 digits.`);
  for (const [name, value] of Object.entries<unknown>(assumptions)) {
    if (!Object.hasOwn(DEFAULT_ASSUMPTIONS, name) || value === undefined) continue;
    const choices = CHOICES[name];
    const minimum = name === 'featuresPerPage' ? 1 : 0;
    if (choices ? choices.includes(value) : typeof value === 'number' && value >= minimum) continue;
    const fix = choices ? `one of ${choices.map(show).join(', ')}` : `a number from ${minimum}`;
    problems.push(`assumptions.${name} is ${show(value)}. Use ${fix}.`);
  }
  return problems;
}
