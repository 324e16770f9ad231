import { gzipSync } from 'node:zlib';
import { locationOf } from '../../lib/stores/offline/location';
import { awsError } from '../support/in-process';
import { DAY, glueKey, glueScene, icebergScene, ROOT, STORES, URI } from './offline-scene';

const OLD = '2020-01-01T00:00:00Z';
const ICEBERG_WORST_CASE = 40 * DAY + 7_200;

describe("the group's folder", () => {
  const withUri = (uri?: string) => (group: any) =>
    (group.OfflineStoreConfig.S3StorageConfig.ResolvedOutputS3Uri = uri);

  test.each([
    ['no-group', (group: any) => (group.FeatureGroupName = 'other')],
    ['no-offline-store', (group: any) => delete group.OfflineStoreConfig],
    ['unknown-format', (group: any) => (group.OfflineStoreConfig.TableFormat = 'Delta')],
    ['unknown-location', (group: any) => delete group.OfflineStoreConfig.S3StorageConfig],
    ...[
      undefined,
      's3://bucket/lake/data',
      `s3://bucket/${STORES}`,
      `s3://bucket/${STORES}g/data`,
      `s3://bucket/${STORES}g-v2-1700000000/data`,
      `s3://bucket/${STORES}g-1700000000x/data`,
      `${URI}data/year=2020`,
      `x${URI}data`,
    ].map((uri) => ['unknown-location', withUri(uri)] as const),
  ])('%s: nothing is listed, and that is not a pass (%#)', async (reason, change) => {
    const { run, group, s3 } = glueScene();
    change(group);
    const { findings, isScanned, progress, messages } = await run();
    expect(findings).toEqual([{ rule: 'offline-store-not-found', level: 'not-checked', details: { reason } }]);
    expect([isScanned, progress.inspection.identity, s3.calls]).toEqual([false, undefined, []]);
    expect(messages[0].fix).toBeTruthy();
  });

  test.each([
    [ROOT, 'data/', 'Default'],
    [ROOT.replace('lake/', ''), 'data', 'Glue'],
    [ROOT.replace('lake/', 'a b//é/'), '', undefined],
    [ROOT.replace('g-17', 'G-17'), 'data', undefined],
  ])('%s%s is found', async (root, ending, format) => {
    const { run, group, bucket } = glueScene();
    withUri(`s3://bucket/${root}${ending}`)(group);
    group.OfflineStoreConfig.TableFormat = format;
    bucket.put(glueKey('2020-01-01T00', 'rows', root));
    expect(await run()).toMatchObject({ findings: [], figures: { deleted: 1 } });
  });

  test.each([
    ['user-sessions-1700000000', 'User-Sessions', true],
    ['user-sessions-1700000000', 'sessions', false],
    ['user-sessions-1700000000', 'user', false],
    ['user-sessions-17000000001', 'user-sessions', false],
  ])('the folder %s belongs to the group %s: %s', (folder, FeatureGroupName, belongs) => {
    const S3StorageConfig = { S3Uri: 's3://bucket/lake', ResolvedOutputS3Uri: `s3://bucket/${STORES}${folder}/data` };
    const location = locationOf({ FeatureGroupName, OfflineStoreConfig: { S3StorageConfig } } as any);
    expect(location).toEqual(belongs ? { bucket: 'bucket', root: `${STORES}${folder}/` } : undefined);
  });

  test('reading only the settings says that the history was not checked', async () => {
    expect(await glueScene().run({ scans: false })).toMatchObject({ rules: ['offline-not-listed'], isScanned: false });
  });
});

describe('copies', () => {
  test('history of an earlier group with this name is a finding, and is left', async () => {
    const { run, bucket, s3 } = glueScene();
    s3.pageSize = 2;
    const folders = ['G-1500000000/', 'a-1600000000/', 'b-1600000000/', 'g-1600000000/', 'g-1700000000/'];
    for (const folder of folders) bucket.put(glueKey('2020-01-01T00', 'rows', STORES + folder));
    const details = { folders: [`s3://bucket/${STORES}G-1500000000/`, `s3://bucket/${STORES}g-1600000000/`] };
    expect((await run()).findings).toEqual([{ rule: 'offline-earlier-history', level: 'problem', details }]);
    expect(bucket.keys()).toHaveLength(4);
  });

  test('an earlier group that left no history is no finding, but a noncurrent version is history', async () => {
    const { run, bucket, s3 } = glueScene({ versioning: 'Enabled' });
    s3.pageSize = 2;
    const earlier = `${STORES}g-1600000000/`;
    for (const name of ['g2020-09-13T12:26:40.000Z.txt', 'a/', 'b/']) bucket.put(earlier + name, '');
    bucket.put(`${earlier}metadata/00000-a.metadata.json`, '{}');
    bucket.put(`${earlier}athena-results/1.metadata`);
    bucket.delete(`${earlier}data/gone`);
    expect((await run()).findings).toEqual([]);
    bucket.put(`${earlier}data/hidden`);
    bucket.delete(`${earlier}data/hidden`);
    expect((await run()).rules).toEqual(['offline-earlier-history']);
  });

  test.each([
    [{}, true],
    [{ Prefix: 'lake/' }, true],
    [{ Filter: { Prefix: `${ROOT}data/year=2020` } }, true],
    [{ Filter: { Tag: { Key: 'a', Value: 'b' } } }, true],
    [{ Prefix: 'logs/' }, false],
    [{ Filter: { Prefix: 'logs/' } }, false],
    [{ Filter: { And: { Prefix: `${STORES}g-v2` } } }, false],
    [{ Status: 'Disabled' }, false],
  ])('the replication rule %j is a finding: %s', async (rule, isFinding) => {
    const replication: any = [{ Status: 'Enabled', Destination: { Bucket: 'arn:aws:s3:::copy' }, ...rule }];
    const finding = { rule: 'offline-replicated', level: 'problem', details: { destinations: ['arn:aws:s3:::copy'] } };
    expect((await glueScene({ replication }).run()).findings).toEqual(isFinding ? [finding] : []);
    expect((await icebergScene({ replication }).run()).findings).toEqual(isFinding ? [finding] : []);
  });

  test.each([
    ['GetBucketReplication', 'replication rules', 's3:GetReplicationConfiguration'],
    ['GetBucketVersioning', 'versioning', 's3:GetBucketVersioning'],
    ['GetBucketLifecycleConfiguration', 'lifecycle rules', 's3:GetLifecycleConfiguration'],
    ['ListObjectVersions', 'neighboring folders', 's3:ListBucketVersions'],
  ])('a denied %s is "not checked" and the run goes on, but an outage is an error', async (denied, setting, action) => {
    const { run, s3, append, table } = icebergScene({
      versioning: denied.includes('Lifecycle') ? 'Enabled' : undefined,
    });
    append('2027-02-12T00:00:00Z');
    let error = awsError('AccessDenied', 403);
    s3.beforeCall = (operation, { Prefix = STORES }) => {
      if (operation === denied && Prefix === STORES) throw error;
    };
    const { findings, messages, worstCase } = await run();
    const details = { setting, error: 'AccessDenied' };
    expect(findings.slice(1)).toEqual([{ rule: 'offline-setting-not-read', level: 'not-checked', details }]);
    expect(messages[1].fix).toContain(action);
    expect(worstCase?.seconds).toBe(/Replication|List/.test(denied) ? ICEBERG_WORST_CASE : null);
    expect(table.rows).toEqual([]);

    error = awsError('InternalError', 500);
    await expect(run()).rejects.toMatchObject({ name: 'InternalError' });
  });
});

describe("an Iceberg table's bucket", () => {
  const expiry = { NoncurrentVersionExpiration: { NoncurrentDays: 2 } };

  test.each([
    [expiry, 3],
    [{ ...expiry, Filter: { Prefix: ROOT, Tag: undefined } }, 3],
    [{ ...expiry, Filter: { And: { Prefix: 'lake/' } }, Expiration: { ExpiredObjectDeleteMarker: true } }, 3],
    [{}, null],
    [{ ...expiry, Status: 'Disabled' }, null],
    [{ ...expiry, Prefix: `${ROOT}metadata/` }, null],
    [{ ...expiry, Filter: { ObjectSizeGreaterThan: 1 } }, null],
    [{ ...expiry, Filter: { And: { Prefix: '', Tags: [{ Key: 'a', Value: 'b' }] } } }, null],
    [{ NoncurrentVersionExpiration: { NoncurrentDays: 2, NewerNoncurrentVersions: 1 } }, null],
  ])('with versioning and the rule %j, the worst case grows by %s days', async (rule, days) => {
    const lifecycle: any = [{ Status: 'Enabled', ...rule }, { Status: 'Enabled' }];
    const { findings, worstCase } = await icebergScene({ versioning: 'Suspended', lifecycle }).run();
    expect(worstCase?.seconds).toBe(days && ICEBERG_WORST_CASE + days * DAY);
    expect(findings).toEqual(
      days ? [] : [{ rule: 'offline-versions-kept', level: 'problem', details: { root: ROOT } }],
    );
  });

  test.each([{ Days: 90 }, { Date: new Date(0) }])(
    'a rule that expires current objects (%j) is a finding',
    async (Expiration) => {
      const lifecycle: any = [{ ID: 'old', Status: 'Enabled', Expiration }];
      const finding = { rule: 'offline-lifecycle-rule', level: 'problem', details: { ids: ['old'] } };
      expect((await icebergScene({ lifecycle }).run()).findings).toEqual([finding]);
      expect((await glueScene({ lifecycle }).run()).findings).toEqual([]);
    },
  );
});

describe('an Iceberg table', () => {
  type Scene = ReturnType<typeof icebergScene>;
  const inGlue = (overrides: object) => (scene: Scene) => (scene.table.glueOverrides = overrides);
  const at = (Location: string) => inGlue({ StorageDescriptor: { Location } });
  const inMetadata = (overrides: object) => (scene: Scene) => (scene.table.metadataOverrides = overrides);
  const named = (names: object) => (scene: Scene) =>
    Object.assign(scene.group.OfflineStoreConfig.DataCatalogConfig, names);
  const glueThrows = (error: Error) => (scene: Scene) => (scene.athena.beforeCall = () => Promise.reject(error));

  async function runAfter(change: (scene: Scene) => unknown) {
    const scene = icebergScene();
    scene.append(OLD);
    change(scene);
    scene.table.writeMetadata();
    return { ...(await scene.run()), statements: scene.athena.statements };
  }

  test.each([
    ['lake-formation', inGlue({ IsRegisteredWithLakeFormation: true })],
    [
      'lake-formation',
      glueThrows(awsError('AccessDeniedException', 400, 'Insufficient Lake Formation permission(s) on g')),
    ],
    ['denied', glueThrows(awsError('AccessDeniedException'))],
    ['catalog-key', glueThrows(awsError('GlueEncryptionException'))],
    ['missing', named({ TableName: 'other' })],
    ['not-iceberg', inGlue({ Parameters: undefined })],
    ['not-iceberg', inGlue({ Parameters: { table_type: 'HIVE' } })],
    ['catalog', named({ Catalog: 'other' })],
    ['catalog', (scene: Scene) => delete scene.group.OfflineStoreConfig.DataCatalogConfig],
    ['name', named({ TableName: 'other.g' })],
    ['name', named({ TableName: 'g`; DROP TABLE x' })],
    ['elsewhere', at(`s3://bucket/${STORES}`)],
    ['elsewhere', at(`s3://bucket/${STORES}g-1600000000`)],
    ['elsewhere', at(`s3://bucket/${STORES}g-1700000000-1800000000`)],
    ['elsewhere', at(`s3://other/${ROOT}`)],
    ['elsewhere', at(`${URI}../h-1700000000`)],
    ['elsewhere', inGlue({ StorageDescriptor: undefined })],
    [
      'elsewhere',
      inGlue({ Parameters: { table_type: 'ICEBERG', metadata_location: 's3://bucket/other/metadata/a.json' } }),
    ],
    ['elsewhere', inMetadata({ location: 's3://bucket/other' })],
    ['elsewhere', inMetadata({ properties: { 'write.data.path': 7 } })],
    ['elsewhere', inMetadata({ snapshots: [{ 'manifest-list': 's3://bucket/other/snap-1.avro' }] })],
    ...['data', 'object-storage', 'folder-storage', 'metadata'].map(
      (kind) => ['elsewhere', inMetadata({ properties: { [`write.${kind}.path`]: 's3://bucket/shared' } })] as const,
    ),
  ])('%s: its files are counted, and no statement runs (%#)', async (reason, change) => {
    const { findings, statements, worstCase, messages } = await runAfter(change);
    expect(statements).toEqual([]);
    expect(findings).toMatchObject([
      { rule: 'offline-past-limit', details: { count: 1 } },
      { rule: 'offline-table-unsupported', level: 'problem', details: { reason } },
    ]);
    expect(messages[1].text).toMatch(/^The table \S*\..* is not supported\.$/);
    expect(worstCase?.seconds).toBeNull();
  });

  test.each([
    at(`${URI}data`),
    at(URI.replace('s3:', 's3a:')),
    named({ Catalog: 'awsdatacatalog' }),
    inMetadata({ properties: { 'write.object-storage.path': `${URI}data` }, refs: undefined }),
    inMetadata({ properties: undefined }),
  ])("in the group's folder is worked on (%#)", async (change) => {
    expect((await runAfter(change)).statements).toHaveLength(4);
  });

  test('an outage of Glue is an error', async () => {
    await expect(runAfter(glueThrows(awsError('InternalServiceException', 500)))).rejects.toThrow('InternalService');
  });

  test.each([
    [{ vacuum_max_snapshot_age_seconds: '86400' }, 1],
    [{ vacuum_max_snapshot_age_seconds: 'soon' }, 5],
    [{ 'history.expire.max-snapshot-age-ms': `${DAY * 1_000}` }, 1],
    [{ 'history.expire.max-snapshot-age-ms': `${9 * DAY * 1_000}`, vacuum_max_snapshot_age_seconds: '60' }, 9],
  ])('with %j, the worst case allows %i days for snapshots', async (properties, days) => {
    expect((await runAfter(inMetadata({ properties }))).worstCase?.seconds).toBe(ICEBERG_WORST_CASE + (days - 5) * DAY);
  });

  test('a snapshot age that was set through Athena counts', async () => {
    const { run, athena, clock } = icebergScene();
    const { QueryExecutionId } = await athena.client.startQueryExecution({
      QueryString: "ALTER TABLE `g_1700000000` SET TBLPROPERTIES ('vacuum_max_snapshot_age_seconds'='86400')",
      WorkGroup: 'ours',
      QueryExecutionContext: { Catalog: 'AwsDataCatalog', Database: 'ml' },
      ResultConfiguration: { OutputLocation: URI },
      ClientRequestToken: 'a'.repeat(32),
    });
    clock.advance(athena.statementMs);
    await athena.client.getQueryExecution({ QueryExecutionId });
    expect((await run()).worstCase?.seconds).toBe(ICEBERG_WORST_CASE - 4 * DAY);
  });

  test('a delete threshold other than 1 is set to 1', async () => {
    const properties = { optimize_rewrite_delete_file_threshold: '10' };
    expect((await runAfter(inMetadata({ properties }))).statements[0]).toMatch(/^ALTER TABLE/);
  });

  test.each([
    [{ refs: { main: {}, audit: {} } }, 'offline-snapshot-references', 'problem', 1, null],
    [{ properties: { vacuum_min_snapshots_to_keep: '2' } }, 'offline-minimum-snapshots', 'note', 2, null],
    [{ properties: { 'history.expire.min-snapshots-to-keep': '3' } }, 'offline-minimum-snapshots', 'note', 3, null],
  ])('%j keeps snapshots', async (metadata, rule, level, count, seconds) => {
    const { findings, worstCase } = await runAfter(inMetadata(metadata));
    expect(findings.slice(1)).toEqual([{ rule, level, details: { count } }]);
    expect(worstCase?.seconds).toBe(seconds);
  });

  test.each([
    ['a.gz.metadata.json', gzipSync(JSON.stringify({ location: URI })), []],
    ['a.metadata.json', 'secret', ['SyntaxError']],
    ['a.metadata.json', JSON.stringify({ location: URI, properties: null }), ['InvalidMetadata']],
    ['a.metadata.json', Buffer.alloc(16 * 2 ** 20 + 1), ['TooLarge']],
    ['a.gz.metadata.json', gzipSync(Buffer.alloc(16 * 2 ** 20 + 1)), ['TooLarge']],
    ['missing.metadata.json', undefined, ['NotFound']],
    ['denied.metadata.json', JSON.stringify({ location: URI }), ['AccessDenied']],
  ])('the metadata in %s is read, or else no statement is sent (%#)', async (file, body, errors) => {
    const { run, bucket, table, athena, s3 } = icebergScene();
    if (body) bucket.put(`${ROOT}metadata/${file}`, body);
    s3.beforeCall = (_operation, { Key }) => Key?.includes('denied') && Promise.reject(awsError('AccessDenied', 403));
    table.glueOverrides = { Parameters: { table_type: 'iceberg', metadata_location: `${URI}metadata/${file}` } };
    const { findings, worstCase } = await run();
    expect(findings.map(({ details }) => details)).toEqual(
      errors.map((error) => ({ setting: 'table metadata', error })),
    );
    expect([athena.statements.length, worstCase?.seconds]).toEqual(
      errors.length > 0 ? [0, null] : [1, ICEBERG_WORST_CASE],
    );
  });
});
