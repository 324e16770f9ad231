import { InvalidArgumentError } from 'commander';
import type { TagCondition } from '../hosts/audit/tag-filter';

/** Parses `--tag KEY[=VALUE]`, which can be repeated. */
export function addTag(typed: string, earlier: readonly TagCondition[] = []): TagCondition[] {
  const [key, value] = splitPair(typed);
  // A tag can't hold a comma, so this is a list, or the AWS CLI's Key=...,Values=... form.
  if (key === '' || typed.includes(',')) {
    throw new InvalidArgumentError('Write KEY or KEY=VALUE, and repeat --tag for several.');
  }
  return [...earlier, { key, value }];
}

/** Splits at the first `=`. */
export function splitPair(typed: string): [left: string, right: string | undefined] {
  const [left = '', ...rest] = typed.split('=');
  return [left.trim(), rest.length > 0 ? rest.join('=').trim() : undefined];
}
