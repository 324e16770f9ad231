import { N } from '../support/fake-table';
import { awsError } from '../support/in-process';
import { only, optIn, runScript, SHORT_SNAPSHOTS, startAccount } from './rehearsed-run';

// `runScript` checks that nothing is left.

test('a step that ends wrongly fails the script, which goes on and cleans up', async () => {
  const rehearsal = await startAccount();
  const { services, athena } = rehearsal.account.data;
  rehearsal.account.failNext = 'GroupTtl';
  athena.beforeCall = () => athena.tables.forEach((table) => (table.mayDeleteObjects = false));
  const answer = services.dynamoDb;
  services.dynamoDb = (operation, input) => {
    if (operation === 'UpdateTimeToLive') throw awsError('LimitExceededException', 400, 'No more changes of TTL.');
    if (operation === 'UpdateItem')
      rehearsal.account.data.table(input.TableName).items.get('CUSTOMER#old').expires_at = N(1);
    return answer(operation, input);
  };

  const steps = only('lifecycle', 'table', 'dynamodb', 'offline');
  const { code, stderr, lines } = await runScript(rehearsal, [...optIn(), ...steps, ...SHORT_SNAPSHOTS]);
  expect(code).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringMatching(/^Deploy with 28 days: /),
    expect.stringMatching(/^The second repairs the old cart, but it left: .* CUSTOMER#old changed to /),
    'No more changes of TTL.',
    expect.stringMatching(/^Iceberg: old files are still in S3: /),
  ]);
  expect(lines).toContainEqual(expect.stringMatching(/^Glue: after an erasure: no data file has the person/));
});

test('it removes the files and the Glue tables that a failed deployment leaves', async () => {
  const rehearsal = await startAccount();
  // By then SageMaker has made the table, and has written its metadata.
  rehearsal.account.failNext = 'IcebergTtl';
  // A late file makes the first attempt to delete the stack fail.
  const { services, s3 } = rehearsal.account.data;
  const answer = services.cloudFormation;
  let attempts = 0;
  services.cloudFormation = (operation, input) => {
    if (operation !== 'DeleteStack') return answer(operation, input);
    if (++attempts === 1) s3.buckets.forEach((bucket) => bucket.put('late.parquet'));
    // As on AWS, the answer comes before the deletion has ended.
    rehearsal.account.stacks[0].status = 'DELETE_IN_PROGRESS';
    setTimeout(() => answer(operation, input), 300);
    return {};
  };
  const deleted: string[] = [];
  rehearsal.account.data.athena.beforeCall = (operation, { Name }) => operation === 'DeleteTable' && deleted.push(Name);

  const { code, stderr } = await runScript(rehearsal, [...optIn(), ...only('offline')]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^The offline stores could not be deployed: .*asked to fail/);
  expect(rehearsal.account.stacks[0].events.map(({ ResourceStatus }) => ResourceStatus)).toContain('ROLLBACK_FAILED');
  expect(attempts).toBe(2);
  expect(deleted).toContainEqual(expect.stringContaining('_iceberg_'));
});

test('after Ctrl-C it starts nothing more, and cleans up', async () => {
  const rehearsal = await startAccount();
  const { services } = rehearsal.account.data;
  const answer = services.dynamoDb;
  const { code, stderr, lines } = await runScript(rehearsal, [...optIn(), ...only('dynamodb', 'offline')], (script) => {
    services.dynamoDb = (operation, input) => {
      if (operation === 'CreateTable') script.kill('SIGINT');
      return answer(operation, input);
    };
  });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('Interrupted.') });
  expect(lines).toContain('What DynamoDB does');
  expect(lines).not.toContain('What happens in an offline store');
  expect(rehearsal.account.stacks).toEqual([]);
});
