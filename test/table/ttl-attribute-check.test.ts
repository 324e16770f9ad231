import { App, Aspects, aws_dynamodb as dynamodb, Lazy, NestedStack, Stage, type Stack } from 'aws-cdk-lib';
import { Ttl, TtlPolicy } from '../../lib';
import { soundsLikePastTime } from '../../lib/core/table-ttl';
import { acknowledge, refusalsOf } from '../support/stacks';
import { messagesOf, only, partitionKey, stackIn, tableIn, testOnRecentCdk } from './support';

const PAST = 'ttlAttributeLooksPast';
const SPACES = 'ttlAttributeHasSpaces';

let app: App, stack: Stack;
beforeEach(() => {
  app = new App();
  stack = stackIn('us-east-1', app);
});

test.each(
  `created_at createdAt CREATION_TIME datecreated updated_at last-modified lastSeen timestamp timestamp_ms TimeStamp ts
  epoch event_time last_login lastLoginAt lastlogin LAST_ACTIVE last_used last_activity login_time logged_in_at
  signup_date signedUpAt first_visit registered_at joinedOn published_at completed_at settled_at throttled_at sent_at
  dateAdded order_date purchaseTime start_time session_start_time valid_from member_since birth_date iat _lastChangedAt
  UTCCreated heartbeat_at session_start timestampMillis invoice_date click_time auth_time`.split(/\s+/),
)('%s sounds like the past', (name) => expect(soundsLikePastTime(name)).toBe(true));

test.each(
  `ttl TTL _ttl itemTTL ttl_timestamp expires_at expiresAt expired_at expiration expiry_timestamp ExpirationTime exp
  valid_until validTo valid_through delete_after delete_at deletion_date purge_on remove_at cleanup_time time_to_live
  TimeToLive TimeToExist updated_ttl createdTTL created_plus_30d last_login_expiry last_valid_day not_after end_time
  ends_at recreation_end locked_until scheduled_at retention_date keep_until lease_end archive_at lifetime
  catalog_date login_timeout signupTimeout update_lock_timeout`.split(/\s+/),
)('%s does not', (name) => expect(soundsLikePastTime(name)).toBe(false));

test.each([
  ['last_login', PAST, 'every item would expire at once'],
  ['expires_at ', SPACES, 'have "expires_at" would never expire'],
  ['\u00a0ttl', SPACES, 'have "ttl" would never expire'],
  ['ttl\u200b', SPACES, 'have "ttl" would never expire'],
])('%j stops synthesis, and the message has the line that accepts it', (timeToLiveAttribute, id, text) => {
  tableIn(stack, { timeToLiveAttribute });
  expect(refusalsOf(stack)).toEqual(only(id, text));
  expect(() => app.synth({ force: true })).toThrow(
    `scope is us-east-1/Table or its stack: Annotations.of(scope).acknowledgeWarning('cdk-feature-store-ttl:${id}');`,
  );
});

test('the final name counts', () => {
  tableIn(stack, { timeToLiveAttribute: Lazy.string({ produce: () => 'created_at' }) }, 'Lazy');
  const resource = tableIn(stack).node.defaultChild as dynamodb.CfnGlobalTable;
  resource.addPropertyOverride('TimeToLiveSpecification.AttributeName', 'created_at');
  expect(refusalsOf(stack)).toEqual([...only(PAST), ...only(PAST)]);
});

test('TTL can be turned off under any name', () => {
  tableIn(stack, { timeToLiveAttribute: 'updated_at ', timeToLiveEnabled: false });
  expect(messagesOf(stack)).toEqual([]);
});

describe('an acknowledgement', () => {
  const addTable = (scope = stack, id = 'Table') => tableIn(scope, { timeToLiveAttribute: 'updated_at' }, id);

  test.each<[string, () => unknown]>([
    ['on the table', () => acknowledge(addTable(), PAST)],
    ['on the stack, before', () => [acknowledge(stack, PAST), addTable()]],
    ['on the stack, after', () => [addTable(), acknowledge(stack, PAST)]],
    ['on the app, after', () => [addTable(), acknowledge(app, PAST)]],
    ["on a nested stack's parent", () => [addTable(new NestedStack(stack, 'Inner')), acknowledge(stack, PAST)]],
    ['by an aspect', () => [addTable(), Aspects.of(stack).add({ visit: (node) => acknowledge(node, PAST) })]],
  ])('%s leaves no error and no warning', (_, make) => {
    make();
    expect(messagesOf(stack)).toEqual([]);
  });

  // Older CDKs don't keep an acknowledgement on the app.
  testOnRecentCdk('on the app, before, leaves no error and no warning', () => {
    acknowledge(app, PAST);
    addTable();
    expect(messagesOf(stack)).toEqual([]);
  });

  test('on the table counts for a name that only the final template has', () => {
    acknowledge(tableIn(stack, { timeToLiveAttribute: Lazy.string({ produce: () => 'created_at' }) }), PAST);
    expect(messagesOf(stack)).toEqual([]);
  });

  test('covers no other table and no other id', () => {
    acknowledge(addTable(), PAST);
    acknowledge(addTable(stack, 'Table2'), SPACES);
    expect(refusalsOf(stack)).toEqual([expect.stringMatching(/^\[us-east-1\/Table2\//)]);
  });

  test("still works on the stack if the CDK's private list moves", () => {
    tableIn(stack, { timeToLiveAttribute: Lazy.string({ produce: () => 'created_at' }) });
    acknowledge(stack, PAST);
    const key = Symbol.for('@aws-cdk/core.Acknowledgements');
    const list = app[key];
    app[key] = { has: list.has.bind(list) };
    expect(messagesOf(stack)).toEqual([]);
  });
});

describe('under a TtlPolicy with includeTables', () => {
  beforeEach(() => Aspects.of(app).add(new TtlPolicy({ maximum: Ttl.days(90), includeTables: true })));
  const classic = (scope: Stack, timeToLiveAttribute: string, id = 'Table') =>
    new dynamodb.Table(scope, id, { partitionKey, timeToLiveAttribute });

  test.each([
    ['created_at', PAST],
    ['expires_at ', SPACES],
  ])('every kind of table with %j is refused once, until that is acknowledged', (timeToLiveAttribute, id) => {
    classic(stack, timeToLiveAttribute, 'Classic');
    new dynamodb.TableV2(stack, 'V2', { partitionKey, timeToLiveAttribute });
    new dynamodb.CfnTable(stack, 'Raw', {
      keySchema: [{ attributeName: 'id', keyType: 'HASH' }],
      timeToLiveSpecification: { attributeName: timeToLiveAttribute, enabled: true },
    });
    tableIn(stack, { timeToLiveAttribute });
    expect(refusalsOf(stack)).toEqual(Array(4).fill(only(id)).flat());
    for (const table of stack.node.children) acknowledge(table, id);
    expect(messagesOf(stack)).toEqual([]);
  });

  test('a table in a stage is refused too', () => {
    classic(stackIn('eu-west-1', new Stage(app, 'Prod')), 'last_login');
    expect(() => app.synth()).toThrow(/Prod\/eu-west-1\/Table\/Resource: .*ttlAttributeLooksPast/);
  });

  test('an exempt table is refused too', () => {
    TtlPolicy.exempt(classic(stack, 'created_at'), 'Orders are kept for ever');
    expect(refusalsOf(stack)).toEqual(only(PAST));
  });
});
