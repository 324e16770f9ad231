import { testEachCell, type Cell } from './cells';
import { CREATED_AGAIN, IGNORED } from './faults';
import { EnforcerHost } from './hosts';
import { brokenPromises, MAX_ATTEMPTS, wrongBacklog, wrongCount } from './invariants';
import { HOST_NAMES, setUp, STORE_NAMES, type HostName } from './setup';
import type { StoreName } from './templates';
import { Watch } from './watch';

// Every host and every store gets the same data and the same faults. What the user sees is held against the store.

testEachCell(HOST_NAMES, STORE_NAMES, problemsOf);

/** One run with the fault, and then as many without it as the store needs. */
async function problemsOf(cell: Cell<HostName, StoreName>): Promise<string[]> {
  const { hostName, storeName, fault, moment, invokesTwice } = cell;
  const surroundings = await setUp(hostName, storeName);
  const { account, store, host } = surroundings;
  const old = await store.old();
  let young = await store.young();
  const watch = new Watch(surroundings, fault, moment);
  if (invokesTwice) account.runtime.aroundInvocation = (_, invoke) => invoke().then(invoke);
  const problems: string[] = [];
  const check = (holds: boolean, problem: string) => void (holds || problems.push(problem));

  const first = await host.run();
  check(!fault || watch.hasStruck, 'The fault never began.');
  problems.push(...(await brokenPromises(surroundings, first, young)));
  // A table's repairs are the writes that DynamoDB accepted.
  const ignored = fault === IGNORED && store.kind === 'table' ? watch.laterChanges : 0;
  problems.push(...(await wrongCount(surroundings, first, ignored)));
  check(watch.mostAttempts <= MAX_ATTEMPTS, `One call was attempted ${watch.mostAttempts} times.`);
  if (!watch.hasRead(old) && fault !== CREATED_AGAIN) {
    check(first.claims.length === 0, `With no complete scan, it gave ${first.claims.join(' and ')}.`);
  }

  const outcome = fault?.outcome ?? 'finishes';
  if (outcome === 'no pass') check(!first.isPass, 'It passed.');
  if (outcome === 'finishes' || (outcome === 'finishes if it is retried' && hostName === 'enforcer')) {
    check(first.isComplete, `It did not finish (${first.rules}).`);
    if (hostName !== 'audit') check((await store.undone()) === 0, 'It left work undone.');
    if (hostName !== 'audit' && !store.needsDays) check(first.isPass, `It did not pass (${first.rules}).`);
  }
  if (first.isComplete && fault !== CREATED_AGAIN) problems.push(...(await wrongBacklog(surroundings, first)));
  if (fault === IGNORED && hostName === 'enforcer') check(first.backlog !== undefined, 'It gave no backlog.');
  if (fault === CREATED_AGAIN) {
    check(await store.isUntouched(), 'The new store was changed.');
    await store.removeRemains();
    young = await store.young();
  }

  watch.endFault();
  let last = await host.run();
  if (hostName === 'audit') {
    check(last.isComplete && last.backlog === old.length, `The next audit gave a backlog of ${last.backlog}.`);
    check(watch.changes === 0 && (await store.gone()) === 0, 'The audit changed data.');
  } else {
    // A new store has a waiting period of its own, and Iceberg keeps its snapshots for five days.
    const waits = Number(fault === CREATED_AGAIN && hostName === 'enforcer') + Number(store.needsDays);
    for (let wait = 0; wait < waits && !last.isPass; wait++) {
      await store.gone();
      await store.passDays(6);
      last = await host.run();
    }
    check(last.isPass, `Without the fault, it still does not pass (${last.rules}).`);
  }
  const atEnd = [
    ...(await brokenPromises(surroundings, last, young)),
    ...(await wrongCount(surroundings, last, ignored)),
  ];
  problems.push(...atEnd.map((problem) => `In the end: ${problem}`));
  if (host instanceof EnforcerHost) {
    const published = [...host.metric('Deleted'), ...host.metric('Repaired')].reduce((sum, one) => sum + one, 0);
    check(published === last.changed, `The metrics count ${published} changes, and the reports ${last.changed}.`);
    problems.push(...account.runtime.denied);
  }
  return problems;
}
