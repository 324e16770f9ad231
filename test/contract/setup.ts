import { EnforcementMode } from '../../lib';
import { EnforcerAccount } from '../enforcer/account';
import { oldData, youngData } from './data';
import { AuditHost, CommandHost, EnforcerHost } from './hosts';
import { GlueStore, IcebergStore } from './offline-stores';
import { OnlineStore, TableStore, type Store } from './stores';
import { templateFor, type StoreName } from './templates';

export const OLD_COUNT = 18;
const YOUNG_COUNT = 6;

const STORES = { online: OnlineStore, Glue: GlueStore, Iceberg: IcebergStore, table: TableStore };
const HOSTS = { command: CommandHost, audit: AuditHost, enforcer: EnforcerHost };

export type HostName = keyof typeof HOSTS;
export const STORE_NAMES = Object.keys(STORES) as StoreName[];
export const HOST_NAMES = Object.keys(HOSTS) as HostName[];

/** A store that was filled six days ago, and a host that may now remove its old data. `others` get the same data. */
export async function setUp<Name extends HostName>(
  hostName: Name,
  storeName: StoreName,
  { oldCount = OLD_COUNT, others = [] as StoreName[] } = {},
) {
  const account = new EnforcerAccount();
  const names = [storeName, ...others];
  await account.deploy(templateFor(names, hostName === 'enforcer' ? EnforcementMode.ENFORCE : undefined));
  account.s3.pageSize = 6;
  account.athena.statementMs = 1_000;

  const now = account.clock.now();
  const [store, ...otherStores] = names.map((name): Store => new STORES[name](account));
  for (const one of [store, ...otherStores])
    await one.write([...oldData(now, oldCount), ...youngData(now, YOUNG_COUNT)]);
  // An enforcer's first run only warns.
  if (hostName === 'enforcer') await account.run();
  await store.passDays(6);
  const host = new HOSTS[hostName](account, store) as InstanceType<(typeof HOSTS)[Name]>;
  return { account, store, otherStores, host };
}
