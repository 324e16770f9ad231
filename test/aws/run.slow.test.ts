import { ACCOUNT, REGION } from '../rehearsal/types';
import { awsError } from '../support/in-process';
import { only, optIn, runScript, SHORT_SNAPSHOTS, startAccount } from './rehearsed-run';

// These runs show that the script works. The answers are the rehearsal's own switches, and say nothing about AWS.

const KEY = `arn:aws:kms:${REGION}:${ACCOUNT}:key/11111111-2222-3333-4444-555555555555`;

test.each([
  ['without the opt-in', [], 'To agree, name the account'],
  ['with credentials for another account', optIn('999999999999'), '999999999999'],
  ['with an unknown step', [...optIn(), ...only('tables')], 'The steps: lifecycle, enforcer, table,'],
])('%s, it creates nothing', async (_, args, message) => {
  const rehearsal = await startAccount();
  expect(await runScript(rehearsal, args)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(rehearsal.account.stacks).toEqual([]);
  expect(rehearsal.calls.map(({ operation }) => operation)).not.toContain('CreateFeatureGroup');
});

test('with every option, it reports how the account behaved, and leaves nothing', async () => {
  const rehearsal = await startAccount({
    readings: { driftedTtl: 'reset', removedFeature: 'refused' },
    assumptions: { removedTtl: 'empty' },
  });
  const { stacks, data } = rehearsal.account;
  data.athena.parquetTables.set('sagemaker_featurestore.ttl_trial_of_a_colleague', async () => []);
  const athenaCallers = new Set<string | undefined>();
  const call = rehearsal.enforcers.call.bind(rehearsal.enforcers);
  rehearsal.enforcers.call = (role, service, ...rest) => {
    if (service === 'athena') athenaCallers.add(role);
    return call(role, service, ...rest);
  };

  const options = ['--in-memory', '--offline', '--key', KEY, ...SHORT_SNAPSHOTS];
  const { code, stderr, lines } = await runScript(rehearsal, [...optIn(), ...options]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const expected = [
    'Change to 1 day, fail and roll back: the live TTL is 7 days',
    'Remove the TTL: the live TTL is none',
    'The same with a customer key, which the handler may not use: works',
    /^The first run only warns: records old and young, TTL 1 day, findings deletions-start/,
    /^The second deletes, and repairs the TTL: records young, TTL 1 day, findings /,

    /^The first run only warns: CART#old unchanged, CART#young unchanged, CUSTOMER#old unchanged, findings deletions-start/,
    /^The second repairs the old cart: CART#old expired at its limit, CART#young unchanged, CUSTOMER#old unchanged, /,
    "Items with an attribute that dynamodb:Attributes doesn't allow: scanned and repaired",
    'A table with a customer key, on which the enforcer has only kms:Decrypt: scanned and repaired',
    'A Scan that starts after a key from within a page: gives the rest of its segment for 12 of 12 keys',
    'TTL after it is turned on: ENABLED with expires_at',
    'cdk import of the table as a TableWithTtl: imported',
    'DescribeTimeToLive: answers 20 of 20 calls in a row',

    'After a change by hand to 90 days, add a feature and reorder: deployed, TTL 7 days, 5 features',
    'Remove the TTL from the template: deployed, TTL 7 days, 5 features',
    'Remove a feature: failed (Group Features cannot be removed or changed.), TTL none, 3 features',
    'An empty TtlDuration: accepted, reads back as {}',
    'InMemory: the first write: reads "first", expires after 3600 s',
    'Standard: a write that has already expired: hidden',

    'The upgrade of a deployed group: Standard_V2, TTL 28 days',
    'A new TTL for a group with Standard_V2: deployed, TTL 7 days',
    'An upgrade with provisioned throughput: accepted, now Standard_V2',
    /^An upgrade: status at once (InProgress|Successful), TTL 2 hours$/,
    'The expiry after a new event time with no TTL: moves',
    'An update of a record from before the upgrade: accepted',
    /^An update of an expired record: refused \(ResourceNotFound.*, hidden$/,
    'The addition of a list, a set and a vector: deployed',
    'Their values: read back as written',
    'A new TTL for a group with collections: deployed, TTL 7 days',

    ...['Glue', 'Iceberg'].flatMap((format) => [
      `${format}: with an enforcer's permissions: the old files are gone from S3, and the young ones are there`,
      `${format}: after an erasure: no data file has the person, the other rows are as before, findings none`,
      new RegExp(`^${format}: files after the erasure that have the group's key: ([1-9]) of \\1$`),
    ]),
    "Glue: SageMaker's files: writer hyparquet, codec SNAPPY, write_time absent",
    'Iceberg: files in the old day after DELETE and OPTIMIZE: 2',
    "Iceberg: Athena's files that have the group's key: 1 of 1",
    'Iceberg: SageMaker still writes after the table property is set: yes',
    /^Iceberg: the table's settings read back as: .*"hasDeleteThreshold":true,"snapshotAgeSeconds":1,/,
    'Iceberg: Athena accepts the DELETE with its subquery on the temporary table: yes',
  ];
  for (const line of expected)
    expect(lines).toContainEqual(line instanceof RegExp ? expect.stringMatching(line) : line);

  expect([...athenaCallers]).toEqual([expect.stringMatching(/^ttl-trial-\w+-offline$/)]);
  const encrypted = stacks.filter(({ deployment }) => JSON.stringify(deployment.template).includes(KEY));
  expect(encrypted.map(({ name }) => name.split('-').at(-1))).toEqual(['lifecycle', 'table', 'offline']);
  // The manual gives this number.
  expect(stacks).toHaveLength(12);
}, 600_000);

test('it reports other answers of DynamoDB, and changes the TTL only once', async () => {
  const rehearsal = await startAccount();
  const { services } = rehearsal.account.data;
  const answer = services.dynamoDb;
  const operations: string[] = [];
  const count = (operation: string) => operations.filter((one) => one === operation).length;
  let describedAt = 0;
  services.dynamoDb = (operation, input) => {
    operations.push(operation);
    if (input.ExclusiveStartKey?.id.S === 'item-3') throw awsError('ValidationException');
    if (operation !== 'DescribeTimeToLive') return answer(operation, input);
    if (count(operation) === 1)
      return { TimeToLiveDescription: { TimeToLiveStatus: 'ENABLING', AttributeName: 'expires_at' } };
    const pauseMs = Date.now() - describedAt;
    describedAt = Date.now();
    if (count(operation) > 6 && pauseMs < 1_900) throw awsError('ThrottlingException');
    return answer(operation, input);
  };
  rehearsal.account.failNext = 'Table';

  const { code, lines } = await runScript(rehearsal, [...optIn(), ...only('dynamodb')]);
  expect(code).toBe(0);
  expect(lines.slice(2, 6)).toEqual([
    'A Scan that starts after a key from within a page: gives the rest of its segment for 11 of 12 keys',
    'TTL after it is turned on: ENABLING with expires_at, then ENABLED with expires_at',
    expect.stringMatching(/^cdk import of the table as a TableWithTtl: failed \(.*asked to fail this resource/),
    'DescribeTimeToLive: answers 4 of 20 calls in a row, and then 3 of 3 that are 2 seconds apart',
  ]);
  expect(count('UpdateTimeToLive')).toBe(1);
});

test('it reports the other answers about Standard_V2 and collections', async () => {
  const rehearsal = await startAccount({
    readings: { upgradedGroup: 'refused' },
    assumptions: {
      provisionedUpgrade: 'refused',
      upgradeStatus: 'untouched',
      ttlAfterUpgrade: 'removed',
      upgradeDelaySeconds: 2,
      recordBeforeUpgrade: 'refused',
      expiryAfterUpdate: 'stays',
      expiryLagSeconds: 86_400,
      collectionAddition: 'fails',
    },
  });
  const { code, lines } = await runScript(rehearsal, [...optIn(), ...only('upgrade'), '--in-memory']);
  expect(code).toBe(0);
  for (const line of [
    /^The upgrade of a deployed group: Standard_V2, TTL 28 days$/,
    /^A new TTL for a group with Standard_V2: failed \(.*storage type cannot be changed.*, TTL 28 days$/,
    /^An upgrade with provisioned throughput: refused .*, now Standard$/,
    /^An upgrade: status at once absent, TTL none$/,
    /^UpdateRecord works after: \d+ s$/,
    /^The expiry after a new event time with no TTL: stays$/,
    /^An update of a record from before the upgrade: refused/,
    /^An update of an expired record: accepted, revived$/,
    /^The addition of a list, a set and a vector: failed \(.*to add the collection features/,
  ]) {
    expect(lines).toContainEqual(expect.stringMatching(line));
  }
});
