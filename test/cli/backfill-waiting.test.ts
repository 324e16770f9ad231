import { Table } from 'aws-cdk-lib/aws-dynamodb';
import { EnforcementMode, TableItems, Ttl, TtlEnforcer } from '../../lib';
import { DAY, EnforcerAccount } from '../enforcer/account';
import { TaggedTable } from '../support/tagged-table';
import { runCommand } from '../support/command';
import { newStack } from '../support/stacks';

test("--write says so while an enforcer's limit for the table is waiting", async () => {
  const scene = new EnforcerAccount({});
  const table = new TaggedTable(scene.clock);
  scene.tables.set('carts', table);
  const stack = newStack();
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
  enforcer.addTable(Table.fromTableName(stack, 'Carts', 'carts'), { ttl: Ttl.days(7), items: TableItems.all() });
  await scene.deploy(stack);
  await scene.run();
  const args = ['backfill', 'carts', '--ttl', '7d', '--all-items', '--write', '--yes'];
  const backfill = async (...more: string[]) => (await runCommand(scene.clock, [scene], [...args, ...more])).stdout;

  expect(await backfill()).toMatch(
    /Note: The limit of 7 days .* not in force yet.* This backfill does not wait for it/,
  );
  expect(JSON.parse(await backfill('--json')).notes).toHaveLength(1);
  scene.clock.advance(4 * DAY);
  await scene.run();
  expect(JSON.parse(await backfill('--json')).notes).toEqual([]);
});
