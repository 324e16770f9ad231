import { FAULTS, type Fault } from './faults';
import type { HostName } from './setup';
import type { Moment } from './watch';

export interface Cell<Host, Store> {
  readonly hostName: Host;
  readonly storeName: Store;
  readonly fault?: Fault;
  readonly moment?: Moment;
  readonly invokesTwice?: boolean;
}

/** Adds a test for each host, store and fault, in which `problemsOf` has to find none. */
export function testEachCell<Host extends HostName, Store extends string>(
  hostNames: readonly Host[],
  storeNames: readonly Store[],
  problemsOf: (cell: Cell<Host, Store>) => Promise<string[]>,
): void {
  for (const hostName of hostNames) {
    for (const storeName of storeNames) {
      const add = (what: string, more: Partial<Cell<Host, Store>> = {}) =>
        test(`${hostName}, ${storeName}: ${what}`, async () => {
          expect(await problemsOf({ hostName, storeName, ...more })).toEqual([]);
        });
      add('no fault');
      if (hostName === 'enforcer') add('every invocation is made twice', { invokesTwice: true });
      for (const fault of FAULTS.filter(({ hosts }) => hosts?.includes(hostName) ?? true)) {
        if (!fault.onlyChanges) add(`${fault.name} while reading`, { fault, moment: 'reading' });
        if (hostName !== 'audit') add(`${fault.name} while changing`, { fault, moment: 'changing' });
      }
    }
  }
}
