import { testEachCell, type Cell } from './cells';
import { brokenByErasure, brokenOnTheWayToTheEnd } from './erasure-invariants';
import { HOST_NAMES, setUp, STORE_NAMES, type HostName, type StoreName } from './erasure-setup';
import { CREATED_AGAIN } from './faults';
import { MAX_ATTEMPTS } from './invariants';
import { Watch } from './watch';

// Both hosts erase the same people from every store, under the same faults. What they say is held against the store.

testEachCell(HOST_NAMES, STORE_NAMES, problemsOf);

/** One run with the fault, and then as many without it as the erasure needs. */
async function problemsOf({
  hostName,
  storeName,
  fault,
  moment,
  invokesTwice,
}: Cell<HostName, StoreName>): Promise<string[]> {
  const erasing = await setUp(hostName, storeName);
  const { account, store, host } = erasing;
  let others = await store.young();
  const problems: string[] = [];
  const check = (holds: boolean, problem: string) => void (holds || problems.push(problem));
  check(others.length > 0 && (await store.undone()) > 0, 'The store lacks the people, or the others.');
  const watch = new Watch(erasing, fault, moment);
  if (invokesTwice) account.runtime.aroundInvocation = (_, invoke) => invoke().then(invoke);

  const first = await host.run();
  check(!fault || watch.hasStruck, 'The fault never began.');
  check(watch.mostAttempts <= MAX_ATTEMPTS, `One call was attempted ${watch.mostAttempts} times.`);
  if (fault === CREATED_AGAIN) {
    check(await store.isUntouched(), 'The new store was changed.');
    others = await store.young();
  }
  problems.push(...(await brokenByErasure(erasing, first, others)));

  const outcome = fault?.outcome ?? 'finishes';
  if (outcome === 'no pass') check(!first.isPass, 'It passed.');
  if (outcome === 'finishes' || (outcome === 'finishes if it is retried' && hostName === 'enforcer')) {
    check(first.isComplete && (await store.undone()) === 0, `It did not finish (${first.rules}).`);
    check(first.isPass || store.needsDays, `It did not pass (${first.rules}).`);
    check(!first.mayBeMore, 'It finished, and is not sure of its count.');
  }

  // After an outage that it has waited out, the later runs are those of no fault.
  if (outcome === 'finishes' && fault?.later) return problems;
  watch.endFault();
  // The people were found in the earlier group's folder, which stays.
  const staysOpen = fault === CREATED_AGAIN && hostName === 'enforcer' && store.kind === 'offline';
  return [
    ...problems,
    ...(await brokenOnTheWayToTheEnd(erasing, others, staysOpen ? 'erasure-target-changed' : undefined)),
  ];
}
