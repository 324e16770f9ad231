import { isHeld } from '../core/legal-hold';
import type { CombinedReport, PromiseVerdict, StoreKind, StorePromise, TargetReport } from '../core/report';
import { dateOf } from '../core/time';
import { count, duration } from '../core/words';
import { oldestPastPromise } from './promise';
import { dateText, STORE_NAMES } from './wording';

const WORST_FIRST: readonly PromiseVerdict[] = ['not-kept', 'not-proven', 'held', 'kept'];
const STORES = Object.keys(STORE_NAMES) as StoreKind[];

export const VERDICT_NAMES: Readonly<Record<PromiseVerdict, string>> = {
  kept: 'kept',
  'not-kept': 'not kept',
  'not-proven': 'not proven',
  held: 'on legal hold',
};

/** Over the period for a row of `report`, and otherwise at present. Undefined if the target has no promise. */
export function verdictFor(target: TargetReport): PromiseVerdict | undefined {
  const { history, promiseSeconds, scannedAt = '', findings } = target;
  if (history?.promise || promiseSeconds === undefined) return history?.promise?.verdict;
  if (isHeld(findings)) return target.result === 'held' ? 'held' : 'not-proven';
  const isBroken = findings.some(({ rule }) => rule === 'promise-broken');
  if (isBroken || (target.result !== 'pass' && oldestPastPromise(target, promiseSeconds, scannedAt))) return 'not-kept';
  return findings.every(({ level, rule }) => level === 'note' || rule === 'ttl-drift-repaired') ? 'kept' : 'not-proven';
}

/** `hasGaps` is true if something that is not a target could not be read, so that targets may be missing. */
export function storePromises(targets: readonly TargetReport[], hasGaps: boolean): StorePromise[] {
  return STORES.flatMap((store) => {
    const own = targets.filter(
      (target) => target.store === store && (target.result !== 'exempt' || target.history?.promise),
    );
    const verdicts = own.map(verdictFor);
    const seconds = new Set(
      own.flatMap(({ history, promiseSeconds }) => history?.promise?.seconds ?? promiseSeconds ?? []),
    );
    const verdict = WORST_FIRST.find((one) => verdicts.includes(one));
    const promise = {
      store,
      verdict: (verdict === 'kept' || verdict === 'held') && hasGaps ? 'not-proven' : verdict,
      seconds: [...seconds].sort((one, other) => one - other),
      withoutPromise: verdicts.filter((one) => one === undefined).length,
    };
    return own.length > 0 ? [promise] : [];
  });
}

/** The verdict on the promise, overall and for each kind of store. Undefined if no target has a promise. */
export function promiseLine({
  promises,
  scope,
  startedAt,
}: CombinedReport): { verdict: PromiseVerdict; overall: string; stores: string[] } | undefined {
  const verdict = WORST_FIRST.find((one) => promises.some((promise) => promise.verdict === one));
  if (!verdict) return undefined;
  const { since, until = startedAt } = scope;
  const when = since ? `from ${dateText(since)} to ${dateOf(Date.parse(until) - 1)}` : `on ${dateText(startedAt)}`;
  return { verdict, overall: `The promise ${when}: ${VERDICT_NAMES[verdict]}.`, stores: promises.map(storeText) };
}

function storeText({ store, verdict, seconds, withoutPromise }: StorePromise): string {
  const name = `${STORE_NAMES[store]}s`.replace(/^./, (letter) => letter.toUpperCase());
  if (!verdict) return `${name}: no promise.`;
  const others = withoutPromise > 0 ? `, with no promise for ${count(withoutPromise, 'other')}` : '';
  return `${name}, gone within ${seconds.map(duration).join(' or ')}: ${VERDICT_NAMES[verdict]}${others}.`;
}
