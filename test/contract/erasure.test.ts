import { brokenByErasure, brokenOnTheWayToTheEnd } from './erasure-invariants';
import { HOST_NAMES, setUp, STORE_NAMES, type HostName, type StoreName } from './erasure-setup';
import { CREATED_AGAIN, FAULTS, type Fault } from './faults';
import { MAX_ATTEMPTS } from './invariants';
import { Watch, type Moment } from './watch';

// Both hosts erase the same people from every store, under the same faults. What they say is held against the store.

interface Cell {
  readonly hostName: HostName;
  readonly storeName: StoreName;
  readonly fault?: Fault;
  readonly moment?: Moment;
  readonly invokesTwice?: boolean;
}

for (const hostName of HOST_NAMES) {
  for (const storeName of STORE_NAMES) {
    const add = (what: string, more: Partial<Cell> = {}) =>
      test(`${hostName}, ${storeName}: ${what}`, async () => {
        expect(await problemsOf({ hostName, storeName, ...more })).toEqual([]);
      });
    add('no fault');
    if (hostName === 'enforcer') add('every invocation is made twice', { invokesTwice: true });
    for (const fault of FAULTS) {
      if (!fault.onlyChanges) add(`${fault.name} while reading`, { fault, moment: 'reading' });
      add(`${fault.name} while changing`, { fault, moment: 'changing' });
    }
  }
}

/** One run with the fault, and then as many without it as the erasure needs. */
async function problemsOf({ hostName, storeName, fault, moment, invokesTwice }: Cell): Promise<string[]> {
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
