import type { Enforcement } from '../cdk/enforcement';
import { isToken } from '../cdk/tokens';
import type { StoreKind } from '../core/report';
import { exceeds, type Ttl } from '../core/ttl';
import { finding, type PolicyFinding, type TtlRange } from './rules';

/** For a store that has to be enforced. */
export function checkEnforcer(store: StoreKind, enforcement: Enforcement | undefined): PolicyFinding[] {
  if (!enforcement) return [finding('no-enforcer', { store })];
  if (enforcement.mode === 'ENFORCE') return [];
  return [finding('enforcer-reports-only', { store, enforcer: enforcement.enforcer.node.path })];
}

/** For a group that has an offline store. Only an enforcer limits one, so its TTL is the enforcer's. */
export function checkOfflineStore(enforcement: Enforcement | undefined, range: TtlRange): PolicyFinding[] {
  const { maximum } = range;
  if (enforcement) {
    return [...checkOfflineTtl(enforcement.ttl, range), ...(maximum ? checkEnforcer('offline', enforcement) : [])];
  }
  return maximum ? [finding('no-offline-ttl', { maximum })] : [finding('offline-unlimited', {})];
}

function checkOfflineTtl(ttl: Ttl, range: TtlRange): PolicyFinding[] {
  const { minimum, maximum } = range;
  if (!minimum && !maximum) return [];
  if (isToken(ttl.amount)) return [finding('offline-ttl-unknown', range)];
  if (maximum && exceeds(ttl, maximum)) {
    return [finding('offline-ttl-over-maximum', { ttl, maximum })];
  }
  return minimum && exceeds(minimum, ttl) ? [finding('offline-ttl-under-minimum', { ttl, minimum })] : [];
}

/** A table has no default TTL, but the limit that `addTable()` gave it deletes items as one would. */
export function checkTableLimit(enforcement: Enforcement | undefined, minimum: Ttl | undefined): PolicyFinding[] {
  if (!enforcement || !minimum) return [];
  const { ttl } = enforcement;
  if (isToken(ttl.amount)) return [finding('table-limit-unknown', { minimum })];
  return exceeds(minimum, ttl) ? [finding('table-limit-under-minimum', { ttl, minimum })] : [];
}
