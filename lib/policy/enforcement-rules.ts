import { isToken } from '../cdk/tokens';
import type { Enforcement } from '../cdk/enforcement';
import type { StoreKind } from '../core/report';
import { exceeds, type Ttl } from '../core/ttl';
import type { PolicyFinding, TtlRange } from './rules';

/** For a store that has to be enforced. */
export function checkEnforcer(store: StoreKind, enforcement: Enforcement | undefined): PolicyFinding[] {
  if (!enforcement) return [{ rule: 'no-enforcer', level: 'problem', details: { store } }];
  if (enforcement.mode === 'ENFORCE') return [];
  return [
    {
      rule: 'enforcer-reports-only',
      level: 'not-checked',
      details: { store, enforcer: enforcement.enforcer.node.path },
    },
  ];
}

/** For a group that has an offline store. Only an enforcer limits one, so its TTL is the enforcer's. */
export function checkOfflineStore(enforcement: Enforcement | undefined, range: TtlRange): PolicyFinding[] {
  const { maximum } = range;
  if (enforcement) {
    return [...checkOfflineTtl(enforcement.ttl, range), ...(maximum ? checkEnforcer('offline', enforcement) : [])];
  }
  return maximum
    ? [{ rule: 'no-offline-ttl', level: 'problem', details: { maximum } }]
    : [{ rule: 'offline-unlimited', level: 'note', details: {} }];
}

function checkOfflineTtl(ttl: Ttl, range: TtlRange): PolicyFinding[] {
  const { minimum, maximum } = range;
  if (!minimum && !maximum) return [];
  if (isToken(ttl.amount)) return [{ rule: 'offline-ttl-unknown', level: 'not-checked', details: range }];
  if (maximum && exceeds(ttl, maximum)) {
    return [{ rule: 'offline-ttl-over-maximum', level: 'problem', details: { ttl, maximum } }];
  }
  return minimum && exceeds(minimum, ttl)
    ? [{ rule: 'offline-ttl-under-minimum', level: 'problem', details: { ttl, minimum } }]
    : [];
}

/** A table has no default TTL, but the limit that `addTable()` gave it deletes items as one would. */
export function checkTableLimit(enforcement: Enforcement | undefined, minimum: Ttl | undefined): PolicyFinding[] {
  if (!enforcement || !minimum) return [];
  const { ttl } = enforcement;
  if (isToken(ttl.amount)) return [{ rule: 'table-limit-unknown', level: 'not-checked', details: { minimum } }];
  return exceeds(minimum, ttl)
    ? [{ rule: 'table-limit-under-minimum', level: 'problem', details: { ttl, minimum } }]
    : [];
}
