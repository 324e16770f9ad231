import { findingsOf, notChecked, problem, type Finding } from '../../core/finding';
import { StorageType } from '../../core/store-rules';
import type { Ttl } from '../../core/ttl';
import { count } from '../../core/words';
import type { TtlJson } from '../outcome';
import { table } from '../terminal';

type Audit = 'ok' | 'too-long' | 'no-ttl' | 'not-applicable' | 'unknown';

/** One group. A store that it lacks is null, and a group that couldn't be read has only a name and an error. */
export interface GroupStatus {
  readonly name: string;
  readonly arn?: string;
  readonly status?: string;
  readonly onlineStore?: string | null;
  readonly offlineStore?: string | null;
  readonly ttl?: TtlJson | null;
  readonly audit?: Audit;
  readonly error?: string;
  readonly findings: readonly Finding[];
}

const AUDIT_TEXT: Readonly<Record<Audit, string>> = {
  ok: 'ok',
  'too-long': 'TOO LONG',
  'no-ttl': 'NO TTL',
  'not-applicable': '-',
  unknown: 'unknown',
};

export const STATUS_RULES = {
  'no-ttl': problem<{ max: Ttl }>('An online store has no default TTL.', ({ max }) => ({
    text: 'The online store has no default TTL.',
    fix: `Set a TTL of at most ${max.toString()}.`,
  })),
  'too-long': problem<{ ttl: Ttl; max: Ttl }>('A default TTL is longer than `--max`.', ({ ttl, max }) => ({
    text: `The default TTL is ${ttl.toString()}.`,
    fix: `Shorten it to at most ${max.toString()}.`,
  })),
  'group-unreadable': notChecked<{ cause: string }>('A group could not be described.', ({ cause }) => ({
    text: cause,
  })),
};

export const statusFinding = findingsOf(STATUS_RULES);

export function findingJson({ rule, level, text, fix }: Finding): object {
  return { rule, level, text, fix };
}

export function hasProblem({ findings }: GroupStatus): boolean {
  return findings.some(({ level }) => level === 'problem');
}

export function statusLines(groups: readonly GroupStatus[], region: string, max: Ttl | undefined): string[] {
  if (groups.length === 0) return [`There are no feature groups in ${region}.`];
  const head = ['GROUP', 'STATUS', 'ONLINE', 'OFFLINE', 'DEFAULT TTL', ...(max ? ['AUDIT'] : [])];
  const rows = groups.map(({ name, status, onlineStore, offlineStore, ttl, audit, error }) => [
    name,
    ...[status, onlineStore, offlineStore, ttl?.text].map((cell) => cell ?? (error ? '?' : '-')),
    ...(audit ? [AUDIT_TEXT[audit]] : []),
  ]);
  const lines = [...table(head, rows), '', `${count(groups.length, 'feature group')} in ${region}.`];
  if (!max) return lines;

  lines.push(
    `With no default TTL, or one over ${max.toString()}: ${groups.filter(hasProblem).length}.`,
    'A default applies only to later writes, and a write can override it. "feature-ttl sweep GROUP" counts older records.',
  );
  if (groups.some(({ offlineStore }) => offlineStore)) lines.push("A default TTL doesn't apply to an offline store.");
  if (groups.some(({ onlineStore, audit }) => onlineStore === StorageType.IN_MEMORY && audit === 'ok')) {
    lines.push("AWS doesn't document whether the InMemory tier applies a TTL.");
  }
  return lines;
}
