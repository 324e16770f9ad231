import { OfflineRetention } from '../../lib/operations/retention/offline/work';
import { failed } from '../support/fake-athena';
import { awsError } from '../support/in-process';
import { DAILY, DAY, DAY_MS, ICEBERG_NOW as NOW, icebergScene, jobAt, REPORT_ONLY, ROOT, URI } from './offline-scene';
import { lastOf, runWork } from '../support/steps';

// It is 12:30 on 15 March, so the limit of 30 days falls on 13 February.
const OLD = '2027-02-12T23:59:59.999Z';
const YOUNG = '2027-02-13T00:00:00Z';
const RECENT = '2027-03-15T00:00:00Z';

const ALTER = "ALTER TABLE `g_1700000000` SET TBLPROPERTIES ('optimize_rewrite_delete_file_threshold'='1')";
const deletion = (range: string) => `DELETE FROM "g_1700000000" WHERE ${range} AND "eventtime" LIKE '____-__-__%'`;
const DELETE = deletion(`"eventtime" < '2027-02-13'`);
const OPTIMIZE = 'OPTIMIZE `g_1700000000` REWRITE DATA USING BIN_PACK';
const VACUUM = 'VACUUM `g_1700000000`';
const CONFLICT = failed('ICEBERG_COMMIT_ERROR: Failed to commit Iceberg update to the table');

function sceneWith(times: string[], options = {}) {
  const scene = icebergScene(options);
  scene.append(...times);
  const runOnDay = (day: number, changes = {}) => {
    scene.clock.advance(Date.parse(NOW) + day * DAY_MS - scene.clock.now());
    return scene.run(changes);
  };
  /** Makes the statements that start with `start` end with `status`, so many times. */
  const fail = (start: string, status: object, times = Infinity) => {
    scene.athena.statusOf = (sql) => (sql.startsWith(start) && times-- > 0 ? status : undefined);
  };
  const count = (sql: string) => scene.athena.statements.filter((one) => one === sql).length;
  return { ...scene, runOnDay, fail, count };
}

describe('the statements', () => {
  test('whole days before the cutoff are deleted, in our workgroup', async () => {
    const { run, athena, table, s3 } = sceneWith([OLD, YOUNG]);
    const { findings, figures, worstCase } = await run();

    expect(athena.statements).toEqual([ALTER, DELETE, OPTIMIZE, VACUUM]);
    expect(athena.queries[1].input).toMatchObject({
      WorkGroup: 'ours',
      QueryExecutionContext: { Catalog: 'AwsDataCatalog', Database: 'ml' },
      ResultConfiguration: { OutputLocation: `${URI}athena-results/`, EncryptionConfiguration: undefined },
    });
    expect(table.rows.map(({ eventTime }) => eventTime)).toEqual([YOUNG]);
    expect(s3.calls.filter(({ operation }) => operation.startsWith('Delete'))).toEqual([]);
    expect(findings).toEqual([
      { rule: 'offline-awaiting-removal', level: 'note', details: { count: 2, oldest: '2027-02-12T00:00:00Z' } },
    ]);
    expect(figures).toMatchObject({ counts: { pastLimit: 1, withinLimit: 1 }, backlog: 2, deleted: 0 });
    expect(figures?.oldestGoneBy).toBe('2027-03-23T12:00:00Z');
    expect(figures?.ages?.[0]).toEqual({ overSeconds: null, upToSeconds: 30 * DAY, count: 1 });
    expect(worstCase?.seconds).toBe((30 + 1 + 1 + 1 + 5 + 1) * DAY + 26 * 3_600);
  });

  test('each month has its own DELETE, so that none passes the limit of 100 partitions', async () => {
    const days = Array.from({ length: 120 }, (_, day) => new Date(Date.parse(OLD) - day * DAY_MS).toISOString());
    const { run, athena, table, count } = sceneWith(days);
    expect((await run()).rules).toEqual(['offline-past-worst-case']);
    expect(athena.statements.filter((sql) => sql.startsWith('DELETE'))).toEqual([
      deletion(`"eventtime" >= '2026-10-01' AND "eventtime" < '2026-11-01'`),
      deletion(`"eventtime" >= '2026-11-01' AND "eventtime" < '2026-12-01'`),
      deletion(`"eventtime" >= '2026-12-01' AND "eventtime" < '2027-01-01'`),
      deletion(`"eventtime" >= '2027-01-01' AND "eventtime" < '2027-02-01'`),
      DELETE,
    ]);
    expect(count(OPTIMIZE)).toBe(2);
    expect(table.rows).toEqual([]);
  });

  test('event times in thousands of months keep the state small', async () => {
    const { run, bucket, store } = sceneWith([]);
    for (let year = 1000; year < 2000; year++) bucket.put(`${ROOT}data/a/EventTime_trunc=${year}-01-01/file`);
    const { progress } = await run({}, { afterStep: () => true });
    expect((store.nextPhase(progress)?.parts[0] as any).pending).toHaveLength(603);
  });

  test('during a waiting period the earlier limit deletes', async () => {
    const { run, athena, table } = sceneWith(['2027-01-13T12:00:00Z', '2027-01-14T00:00:00Z', OLD]);
    expect((await run({ enforcedSeconds: 60 * DAY })).rules).toEqual(['offline-past-limit']);
    expect(athena.statements).toEqual([ALTER, deletion(`"eventtime" < '2027-01-14'`), OPTIMIZE, VACUUM]);
    expect(table.rows).toHaveLength(2);
  });

  test('a count needs no Athena', async () => {
    const { clients, clock, append } = icebergScene();
    append(OLD, YOUNG);
    const summary = await runWork(new OfflineRetention(clients, 'g'), jobAt(clock.now(), REPORT_ONLY), clock);
    expect(summary).toMatchObject({
      rules: ['offline-past-limit'],
      isScanned: true,
      figures: { backlog: 1, deleted: 0 },
    });
    await expect(runWork(new OfflineRetention(clients, 'g'), jobAt(clock.now()), clock)).rejects.toThrow(
      'no workgroup',
    );
  });

  test('with nothing old, only a scheduled run vacuums', async () => {
    const { run, athena } = sceneWith([YOUNG]);
    expect((await run({ schedule: undefined })).findings).toEqual([]);
    expect(athena.statements).toEqual([]);
    expect((await run()).findings).toEqual([]);
    expect(athena.statements).toEqual([VACUUM]);
  });

  test('an event time that is not a date is reported, and its row is never deleted', async () => {
    const { run, athena, table, append } = sceneWith(['1805000000']);
    expect((await run({ schedule: undefined })).rules).toEqual(['offline-unknown-layout']);
    expect(athena.statements).toEqual([]);
    append(OLD);
    await run();
    expect(athena.statements).toContain(DELETE);
    expect(table.rows).toHaveLength(1);
  });

  test("metadata and Athena's results are not history, and another column's partition gives no date", async () => {
    const { run, bucket, s3 } = sceneWith([]);
    const paths = [
      'athena-results/a.csv',
      'data/metadata/a.avro',
      'data/a/other_trunc=2020-01-01/a',
      'eventtime_trunc=2020-01-01',
    ];
    for (const path of paths) bucket.put(ROOT + path);
    expect((await run(REPORT_ONLY)).figures?.counts).toMatchObject({ pastLimit: 0, unknownLayout: 2 });
    expect(s3.calls.filter(({ input }) => input.Prefix?.startsWith(`${ROOT}metadata`))).toEqual([]);
  });

  test("files that Athena rewrites keep the group's key, unless the workgroup has settings of its own", async () => {
    const { run, athena, group, clients, clock } = sceneWith([]);
    group.OfflineStoreConfig.S3StorageConfig.KmsKeyId = 'key';
    await run();
    athena.workGroups.set('theirs', { ResultConfiguration: {} });
    const theirs = { client: athena.client, name: 'theirs', hasOwnResults: true };
    await runWork(new OfflineRetention(clients, 'g', theirs), jobAt(clock.now()), clock);
    expect(athena.queries.map(({ input }) => input.ResultConfiguration)).toEqual([
      {
        OutputLocation: `${URI}athena-results/`,
        EncryptionConfiguration: { EncryptionOption: 'SSE_KMS', KmsKey: 'key' },
      },
      undefined,
    ]);
  });

  test('a quote in a name stays in the name', async () => {
    const { run, athena, group, bucket } = sceneWith([]);
    group.EventTimeFeatureName = 'a" OR "b';
    bucket.put(`${ROOT}data/stray`);
    await run();
    expect(athena.statements[1]).toContain(`WHERE "a"" or ""b" < '2027-02-13'`);
  });
});

describe("under Athena's documented defaults", () => {
  test("AWS's own recipe succeeds and leaves the bytes", () => {
    const { table, clock, holds } = sceneWith([OLD]);
    table.delete(() => true);
    table.optimize();
    clock.advance(100 * DAY_MS);
    table.vacuum();
    expect(table.rows).toEqual([]);
    expect(holds(`value of ${OLD}`)).toBe(true);
  });

  test('daily runs remove each value by the stated worst case, and none early', async () => {
    const times = Array.from({ length: 12 }, (_, day) => new Date(Date.parse(YOUNG) + day * DAY_MS).toISOString());
    const { runOnDay, holds, table, count, append } = sceneWith([...times, RECENT]);
    const promised = new Map<string, string>();
    let deleted = 0;
    for (let day = 0; day < 21; day++) {
      const { result, figures, worstCase, progress } = await runOnDay(day);
      const now = progress.job.startedAt;
      expect(result).toBe('pass');
      if (day > 11) append(new Date(now).toISOString());
      deleted += figures!.deleted;
      for (const time of times) {
        const age = (now - Date.parse(time)) / 1_000;
        if (age <= 30 * DAY) expect(table.rows.map(({ eventTime }) => eventTime)).toContain(time);
        if (age + DAY > worstCase!.seconds!) expect(holds(time)).toBe(false);
      }
      if (!promised.has(figures!.oldestEventTime!)) promised.set(figures!.oldestEventTime!, figures!.oldestGoneBy!);
      expect(Date.parse(promised.get(figures!.oldestEventTime!)!)).toBeGreaterThan(now);
    }
    expect(times.filter(holds)).toEqual([]);
    expect(deleted).toBe(24);
    expect(count(ALTER)).toBe(1);
  });

  test('a first run says when a backlog will be gone, and is right', async () => {
    const { runOnDay, holds, table, count, append } = sceneWith([
      '2026-01-01T00:00:00Z',
      '2026-01-02T00:00:00Z',
      RECENT,
    ]);
    table.filesPerVacuum = 1;
    const details = { count: 4, oldest: '2026-01-01T00:00:00Z', format: 'Iceberg', goneBy: '2027-03-22T12:30:00Z' };
    expect((await runOnDay(0)).findings).toEqual([{ rule: 'offline-past-worst-case', level: 'problem', details }]);
    append(RECENT);
    expect(await runOnDay(7)).toMatchObject({ findings: [], figures: { deleted: 4, oldestEventTime: RECENT } });
    expect(holds('value of 2026')).toBe(false);
    expect(count(VACUUM)).toBeGreaterThan(1 + 4);
  });

  test('a VACUUM that succeeds and deletes nothing is found out, and no date is promised', async () => {
    const { runOnDay, table } = sceneWith([OLD]);
    table.mayDeleteObjects = false;
    await runOnDay(0);
    expect((await runOnDay(7)).result).toBe('pass');
    const { findings, figures, messages } = await runOnDay(8);
    expect(findings).toMatchObject([{ rule: 'offline-past-worst-case', level: 'problem', details: { count: 2 } }]);
    expect(figures?.oldestGoneBy).toBeUndefined();
    expect(messages[0].fix).toContain('s3:DeleteObject');
  });

  test('with no schedule, the result says when to run again', async () => {
    const { runOnDay, holds, clock, append } = sceneWith([OLD, RECENT]);
    const { findings } = await runOnDay(0, { schedule: undefined });
    const after = new Date(clock.now() + 5 * DAY_MS).toISOString().replace('.000', '');
    expect(findings).toMatchObject([{ rule: 'offline-needs-vacuum', level: 'problem', details: { count: 2, after } }]);
    append(RECENT);
    clock.advance(5 * DAY_MS);
    expect((await runOnDay((clock.now() - Date.parse(NOW)) / DAY_MS, { schedule: undefined })).findings).toEqual([]);
    expect(holds(OLD)).toBe(false);
  });

  test('with versioning, the versions that VACUUM leaves are counted and never deleted directly', async () => {
    const { runOnDay, holds, athena } = sceneWith([OLD, RECENT], { versioning: 'Enabled' });
    await runOnDay(0);
    await runOnDay(6);
    athena.queries.length = 0;
    const { rules, figures } = await runOnDay(8);
    expect(rules).toEqual(['offline-past-worst-case', 'offline-versions-kept']);
    expect(figures).toMatchObject({ counts: { pastLimit: 2, noncurrent: 2 }, oldestGoneBy: undefined });
    expect(athena.statements).toEqual([VACUUM]);
    expect(holds(OLD)).toBe(true);
  });
});

describe('time zones', () => {
  test.each([
    ['2027-03-15T11:59:59Z', 1],
    ['2027-03-15T12:00:00Z', 0],
  ])('at %s, a day that has just ended at UTC-12 has %i rows left', async (time, left) => {
    const { run, table } = sceneWith(['2027-02-12T23:59:59-12:00', '2026-01-01T00:00:00Z']);
    await run({ startedAt: Date.parse(time) });
    expect(table.rows).toHaveLength(left);
  });

  test.each([1, 3])('with a run every %i days, no row goes early or outlives the worst case', async (days) => {
    const times = ['2027-02-14T00:00:00+14:00', '2027-02-14T23:59:59-12:00', '2027-02-15T05:00:00-08:00'];
    const { runOnDay, holds, table, append } = sceneWith(times);
    const schedule = { ...DAILY, intervalSeconds: days * DAY };
    // Each run starts just too early for a day.
    for (let day = -0.025; day < 20; day += days) {
      const { worstCase, progress, result } = await runOnDay(day, { schedule });
      expect(result).toBe('pass');
      for (const time of times) {
        const age = (progress.job.startedAt - Date.parse(time)) / 1_000;
        if (age <= 30 * DAY) expect(table.rows.map(({ eventTime }) => eventTime)).toContain(time);
        if (age + days * DAY > worstCase!.seconds!) expect(holds(time)).toBe(false);
      }
      append(RECENT);
    }
  });

  test('days that have not begun anywhere are a finding', async () => {
    const { run } = sceneWith(['2027-03-16T00:00:00+14:00', '2099-01-01T00:00:00Z', '9999-12-31T00:00:00Z']);
    expect((await run()).findings).toEqual([
      { rule: 'offline-in-future', level: 'problem', details: { count: 2, first: '2099-01-01T00:00:00Z' } },
    ]);
  });
});

describe('manifests', () => {
  const kept = (level: string, isCurrent: boolean) => [
    { rule: 'offline-manifests-keep-values', level, details: { oldest: '2027-02-12T00:00:00Z', isCurrent } },
  ];

  test('an idle table does not pass while they hold deleted values, and passes when they have gone', async () => {
    const { runOnDay, holds, append } = sceneWith([OLD, RECENT]);
    await runOnDay(0);
    expect((await runOnDay(6)).findings).toEqual(kept('note', true));
    const idle = await runOnDay(8);
    expect([idle.findings, idle.worstCase?.seconds, holds(OLD)]).toEqual([kept('problem', true), null, true]);

    append(RECENT);
    expect((await runOnDay(9, REPORT_ONLY)).findings).toEqual(kept('problem', false));
    expect([(await runOnDay(14)).findings, holds(OLD)]).toEqual([[], false]);
  });

  test('a count finds them, and a sweep with no old file left still runs VACUUM', async () => {
    const { runOnDay, holds, append } = sceneWith([OLD, RECENT]);
    await runOnDay(0);
    await runOnDay(6);
    const count = { schedule: undefined, enforcedSeconds: undefined };
    expect((await runOnDay(7, count)).findings).toEqual(kept('problem', true));
    append(RECENT);
    expect([(await runOnDay(13, { schedule: undefined })).findings, holds(OLD)]).toEqual([[], false]);
  });

  test('one that also names a young file is found, although later days are being deleted', async () => {
    const { runOnDay, table, append } = sceneWith([]);
    table.append({ eventTime: OLD, value: 'old' }, { eventTime: RECENT, value: 'young' });
    append('2027-02-18T00:00:00Z');
    for (const day of [0, 6]) await runOnDay(day);
    const { findings } = await runOnDay(8);
    expect(findings).toMatchObject([{ rule: 'offline-awaiting-removal' }, ...kept('problem', true)]);
  });

  test('those of young files that OPTIMIZE has compacted are no finding', async () => {
    const { run, table } = sceneWith(Array(5).fill(RECENT));
    table.optimize();
    expect((await run()).findings).toEqual([]);
  });

  test.each([
    ['NotFound', undefined],
    ['UnreadableAvro', 'Obj\x01\x02'],
  ])('a list that gives %s is not a pass', async (error, body) => {
    const { run, bucket } = sceneWith([RECENT]);
    const list = bucket.keys().find((key) => key.includes('/snap-'))!;
    if (body) bucket.put(list, body);
    else bucket.delete(list);
    expect(await run(REPORT_ONLY)).toMatchObject({
      result: 'not-checked',
      findings: [{ details: { setting: 'manifest lists', error } }],
    });
  });
});

test.each([
  ['data/a1/rows.parquet', true],
  ['moved/rows.parquet', true],
  ['data/a1/EventTime_trunc=2020-02-30/rows.parquet', true],
  ['data/a1/EventTime_trunc=1805000000/rows.parquet', false],
  ['notes.txt', false],
])('with %s, a DELETE can remove more than was counted: %s', async (path, isCountIncomplete) => {
  const { run, bucket, table } = sceneWith([OLD]);
  bucket.put(ROOT + path);
  expect(await run({ enforcedSeconds: undefined })).toMatchObject({ isScanned: true, isCountIncomplete });
  table.glueOverrides = { StorageDescriptor: { Location: 's3://bucket/other' } };
  expect((await run({ enforcedSeconds: undefined })).isCountIncomplete).toBe(true);
});

describe('failures', () => {
  test.each([
    ['a commit conflict', CONFLICT],
    ['a fault in Athena', failed('Internal error', { ErrorType: 100, Retryable: true })],
  ])('%s is tried again', async (_title, status) => {
    const { run, fail, count, table } = sceneWith([OLD]);
    fail('DELETE', status, 12);
    expect((await run()).result).toBe('pass');
    expect(count(DELETE)).toBe(13);
    expect(table.rows).toEqual([]);
  });

  test('conflicts that never end are a finding, after pauses that grow to a minute', async () => {
    const { run, fail, athena } = sceneWith([OLD]);
    athena.statementMs = 0;
    fail('DELETE', CONFLICT);
    const { findings } = await run();
    const starts = athena.queries
      .filter(({ input }) => input.QueryString === DELETE)
      .map(({ endsAt }) => endsAt / 1_000);
    expect(starts.slice(1).map((start, index) => start - starts[index])).toEqual([
      2,
      4,
      8,
      16,
      32,
      ...Array(7).fill(60),
    ]);
    expect(findings.at(-1)).toEqual({
      rule: 'offline-statement-failed',
      level: 'problem',
      details: { statement: 'DELETE', code: 'ICEBERG_COMMIT_ERROR', queryId: 'query-13' },
    });
  });

  test('progress resets the count of conflicts, and "more runs needed" has a limit too', async () => {
    const { run, athena, count } = sceneWith([]);
    athena.statementMs = 0;
    athena.statusOf = () => (athena.queries.length % 10 ? CONFLICT : failed('Error: ICEBERG_VACUUM_MORE_RUNS_NEEDED'));
    expect((await run()).findings[0].details).toMatchObject({ code: 'ICEBERG_VACUUM_MORE_RUNS_NEEDED' });
    expect(count(VACUUM)).toBe(500);
    expect(athena.queries).toHaveLength(500);
  });

  test.each([
    [failed("INVALID_CAST_ARGUMENT: Cannot cast 'secret@example.com'"), 'INVALID_CAST_ARGUMENT'],
    [failed('Bad value SECRET_ID: secret'), 'ErrorType 1100'],
    [failed('SECRET_ID is secret'), 'ErrorType 1100'],
    [{ State: 'FAILED' }, 'ErrorType unknown'],
    [{ State: 'CANCELLED' }, 'CANCELLED'],
  ])(
    "a failed DELETE ends the deleting, but not the rest, and Athena's message is not kept: %j",
    async (status, code) => {
      const { run, fail, athena } = sceneWith(['2027-01-01T00:00:00Z', OLD]);
      fail('DELETE', status);
      const summary = await run({ schedule: undefined });
      expect(athena.statements.slice(2)).toEqual([OPTIMIZE, VACUUM]);
      expect(summary.rules).toEqual(['offline-past-limit', 'offline-statement-failed']);
      expect(summary.findings[1].details).toEqual({ statement: 'DELETE', code, queryId: 'query-1' });
      expect(JSON.stringify(summary)).not.toMatch(/secret/i);
    },
  );

  test('if Athena refuses backticks, a plain name is tried without them', async () => {
    const { run, athena } = sceneWith([OLD]);
    athena.beforeCall = (_operation, { QueryString = '' }) => {
      if (/^(OPTIMIZE|VACUUM) `/.test(QueryString)) throw awsError('InvalidRequestException');
    };
    expect((await run()).result).toBe('pass');
    expect(athena.statements.slice(2)).toEqual([OPTIMIZE, VACUUM].map((sql) => sql.replaceAll('`', '')));
  });

  test.each([
    ['g-1700000000', failed('SYNTAX_ERROR: no')],
    ['_g', failed('SYNTAX_ERROR: no')],
    ['g', { State: 'CANCELLED' }],
  ])('the name %s is not tried without backticks after %j', async (name, status) => {
    const { run, athena, table, group, fail } = sceneWith([]);
    group.OfflineStoreConfig.DataCatalogConfig.TableName = name;
    athena.tables.set(`ml.${name}`, table);
    fail('VACUUM', status);
    // `athena.statements` leaves out what Athena refuses to start.
    const sent: string[] = [];
    athena.beforeCall = (_operation, { QueryString }) => QueryString && sent.push(QueryString);
    expect((await run()).rules).toEqual(['offline-statement-failed']);
    expect(sent).toEqual([`VACUUM \`${name}\``]);
  });

  test('a start that is throttled is tried again, one that is denied is a finding, and an outage is an error', async () => {
    const { run, athena } = sceneWith([OLD]);
    const errors = [awsError('TooManyRequestsException'), awsError('AccessDeniedException')];
    athena.beforeCall = (operation) => {
      if (operation === 'StartQueryExecution' && errors.length > 0) throw errors.shift();
    };
    expect((await run()).findings.at(-1)?.details).toEqual({
      statement: 'ALTER TABLE',
      code: 'AccessDeniedException',
      message: 'AccessDeniedException',
    });
    errors.push(...Array(200).fill(awsError('InternalServerException', 500)));
    await expect(run()).rejects.toThrow('InternalServerException');
  });

  test.each([
    [
      'points outside the folder',
      JSON.stringify({ location: URI, properties: { 'write.data.path': 's3://bucket/x' } }),
    ],
    ['is unreadable', '{'],
  ])('no statement starts once the metadata %s', async (_title, body) => {
    const { run, athena, table, bucket } = sceneWith([OLD]);
    athena.statusOf = () => (bucket.put(table.metadataKey, body), { State: 'SUCCEEDED' });
    expect((await run()).rules).toContain('offline-statement-failed');
    expect(athena.statements).toEqual([ALTER]);
  });

  test('no statement starts once the name belongs to another table', async () => {
    const { run, athena, table } = sceneWith([OLD]);
    athena.statusOf = () => void (table.glueOverrides = { StorageDescriptor: { Location: 's3://bucket/other' } });
    expect((await run()).findings.at(-1)?.details).toEqual({ statement: 'DELETE', code: 'TableChanged' });
    expect(athena.statements).toEqual([ALTER]);
  });
});

describe('steps', () => {
  test('a long statement is picked up by later steps, each of which keeps its deadline', async () => {
    const { run, athena, clock, fail } = sceneWith([OLD]);
    athena.statementMs = 600_000;
    fail('DELETE', CONFLICT, 6);
    let stepStart = clock.now();
    const afterStep = () => {
      expect(clock.now() - stepStart).toBeLessThanOrEqual(15_000);
      stepStart = clock.now();
    };
    expect((await run({}, { stepMs: 15_000, afterStep })).result).toBe('pass');
    expect(athena.queries).toHaveLength(4 + 6);
  });

  test('a repeated step starts no statement twice, and the next run starts its own', async () => {
    const { run, athena } = sceneWith([OLD]);
    await run({}, { stepMs: 3_000, repeatsSteps: true });
    await run();
    expect(athena.statements).toEqual([ALTER, DELETE, OPTIMIZE, VACUUM, DELETE, OPTIMIZE, VACUUM]);
  });

  test('cancel stops the statement in progress', async () => {
    const { run, athena, store } = sceneWith([OLD]);
    const { progress, rules } = await run({}, { stepMs: 1_000, afterStep: (_part, phase) => phase === 'delete' });
    for (const { parts } of progress.phases) await store.cancel(parts[0]);
    await store.cancel({ ...progress.phases[1].parts[0], queryId: undefined });
    expect(athena.queries.map(({ status }) => status)).toEqual([{ State: 'CANCELLED' }]);
    expect(rules).toEqual(['offline-past-limit', 'count-incomplete', 'offline-not-listed']);
  });

  test("the Glue format's deletion never runs on an Iceberg table", async () => {
    const { run, store, clock } = sceneWith([OLD]);
    const { progress } = await run();
    const part: any = { kind: 'delete-folders', pending: [{ path: '' }] };
    await expect(lastOf(store.step(part, progress, { clock, deadline: Infinity }), undefined)).rejects.toThrow(
      "can't run on this Iceberg store",
    );
  });
});
