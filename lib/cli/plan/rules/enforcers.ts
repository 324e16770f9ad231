import { compare } from '../../../core/compare';
import type { EnforcerConfig, EnforcerTarget } from '../../../core/enforcer-config';
import { exceeds, Ttl } from '../../../core/ttl';
import { unknownsIn } from '../../../core/unknown';
import type { EnforcedStore, SelectionEdit } from '../catalogue/details';
import { timingFindings } from './enforcer-timing';
import { erasureFindings } from './erasures';
import { finding, valueUnknown, type PlanFinding } from './findings';
import { readTtl } from './group-ttl';
import { largeCutFindings } from './large-cut';

type Version = EnforcerConfig | 'unreadable' | undefined;

/** Says for which targets a deployment makes an enforcer delete more than before, and for which it stops deleting. */
export function enforcerFindings(declared: Version, deployed: Version, now: number): PlanFinding[] {
  if (declared === 'unreadable' || (!declared && deployed === 'unreadable'))
    return [finding('template-unreadable', { cause: 'enforcer' })];
  const [after, before] = [enforcedTargets(declared), enforcedTargets(deployed)];
  const notBefore = new Date(now + (declared?.waitingPeriodSeconds ?? 0) * 1_000);

  const started = after.flatMap((target) => {
    const earlier = before.find((other) => compareStores(target, other) === 'same');
    if (earlier && !mayDeleteMore(target, earlier)) return [];
    const selection = earlier && selectionEdit(target, earlier);
    const details = { target: describe(target), earlierLimit: earlier && limitOf(earlier), selection, notBefore };
    // The items that a selection left out were meant to stay.
    return [finding('deletions-start', details, selection?.to === 'all' ? 'problem' : 'note')];
  });
  const stopped = before.flatMap((target) => {
    const later = counterpart(target, after);
    if (later && !selectsLess(later, target)) return [];
    return [finding('deletions-stop', { target: describe(target), isPartial: later !== undefined })];
  });
  const timing = declared && typeof deployed === 'object' ? timingFindings(declared, deployed, now) : [];
  return [
    ...started,
    ...after.flatMap((target) => [...globalTableEdits(target, before, now), ...limitEdits(target, before)]),
    ...stopped,
    ...erasureFindings(declared, deployed),
    ...promiseEdits(declared, deployed),
    ...timing,
  ];
}

/** For a schedule that is turned off, or on again. A limit that was in force doesn't wait again after a pause. */
export function pauseFindings(declared: Version, isPaused: boolean, now: number): PlanFinding[] {
  return enforcedTargets(declared).map((target) =>
    isPaused ? finding('deletions-stop', { target: describe(target) }) : startsAtOnce(target, now),
  );
}

/** In either mode, because the promise is what `report` judges by. */
function promiseEdits(declared: Version, deployed: Version): PlanFinding[] {
  const targetsOf = (config: Version): readonly EnforcerTarget[] => (typeof config === 'object' ? config.targets : []);
  return targetsOf(deployed).flatMap((target) => {
    const { promiseSeconds: fromSeconds } = target;
    const { promiseSeconds: toSeconds, exemption } = { ...counterpart(target, targetsOf(declared)) };
    if (fromSeconds === undefined || (toSeconds ?? Infinity) <= fromSeconds) return [];
    return [
      finding('promise-weakened', {
        target: describe(target),
        fromSeconds,
        toSeconds,
        isExempt: exemption !== undefined,
      }),
    ];
  });
}

/** `allowGlobalTable` has no waiting period of its own. */
function globalTableEdits(target: EnforcerTarget, before: readonly EnforcerTarget[], now: number): PlanFinding[] {
  const earlier = counterpart(target, before);
  if (!earlier || !earlier.allowGlobalTable === !target.allowGlobalTable) return [];
  return [
    target.allowGlobalTable ? startsAtOnce(target, now) : finding('deletions-stop', { target: describe(target) }),
  ];
}

function startsAtOnce(target: EnforcerTarget, now: number): PlanFinding {
  return finding('deletions-start', { target: describe(target), notBefore: new Date(now) });
}

/** The group's own row already shows a change of an online TTL. */
function limitEdits(target: EnforcerTarget, before: readonly EnforcerTarget[]): PlanFinding[] {
  const earlier = counterpart(target, before);
  if (target.store === 'online' || compare(target.ttl, earlier?.ttl) === 'same') return [];
  const [from, to] = [earlier ? limitOf(earlier) : Ttl.none(), limitOf(target)];
  if (!from || !to) return [valueUnknown(`The limit for ${target.path}`, [target.ttl, earlier?.ttl])];
  const edit = { target: describe(target), from, to, isNew: unknownsIn(target.name).some(({ isNew }) => isNew) };
  if (exceeds(to, from)) return [finding('ttl-lengthened', edit)];
  return [...(earlier && exceeds(from, to) ? [finding('ttl-shortened', edit)] : []), ...largeCutFindings(edit)];
}

function counterpart(target: EnforcerTarget, others: readonly EnforcerTarget[]): EnforcerTarget | undefined {
  return others.find((other) => compareStores(target, other) === 'same' || isSameConstruct(target, other));
}

function selectionEdit(
  { items: to = 'all' }: EnforcerTarget,
  { items: from = 'all' }: EnforcerTarget,
): SelectionEdit | undefined {
  return compare(from, to) === 'same' ? undefined : { from, to };
}

/** Whether some items that `earlier` selects may no longer be selected. */
function selectsLess({ items = 'all' }: EnforcerTarget, { items: earlier = 'all' }: EnforcerTarget): boolean {
  if (items === 'all' || earlier === 'all') return items !== 'all';
  return earlier.some((match) => !items.some((other) => compare(match, other) === 'same'));
}

function enforcedTargets(config: Version): readonly EnforcerTarget[] {
  return typeof config === 'object' && config.mode !== 'REPORT_ONLY' ? config.targets : [];
}

function compareStores(a: EnforcerTarget, b: EnforcerTarget): ReturnType<typeof compare> {
  return compare([a.store, a.name], [b.store, b.name]);
}

/** For a target whose name is known only at deployment. */
function isSameConstruct(a: EnforcerTarget, b: EnforcerTarget): boolean {
  return a.path === b.path && compareStores(a, b) === 'unknown';
}

/** A limit that is known only at deployment may be shorter, unless nothing that it depends on changes. */
function mayDeleteMore(target: EnforcerTarget, earlier: EnforcerTarget): boolean {
  const [now, then] = [target, earlier].map(({ fromAttribute, convert = false, items = 'all' }) => [
    fromAttribute,
    convert,
    items,
  ]);
  if (compare(now, then) !== 'same') return true;
  if (compare(target.ttl, earlier.ttl) === 'same') return false;
  const [limit, earlierLimit] = [limitOf(target), limitOf(earlier)];
  return !limit || !earlierLimit || exceeds(earlierLimit, limit);
}

function limitOf({ ttl }: EnforcerTarget): Ttl | undefined {
  const limit = readTtl(ttl);
  return limit instanceof Ttl ? limit : undefined;
}

function describe(target: EnforcerTarget): EnforcedStore {
  const { store, name, path } = target;
  return { store, name: typeof name === 'string' ? name : undefined, path, ttl: limitOf(target) };
}
