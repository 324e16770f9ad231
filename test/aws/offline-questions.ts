import { setTimeout as sleep } from 'node:timers/promises';
import { Athena } from '@aws-sdk/client-athena';
import { Glue, paginateGetTables } from '@aws-sdk/client-glue';
import { S3 } from '@aws-sdk/client-s3';
import { SageMaker } from '@aws-sdk/client-sagemaker';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import {
  aws_athena as athena,
  aws_iam as iam,
  aws_kms as kms,
  aws_s3 as s3,
  RemovalPolicy,
  type Stack,
} from 'aws-cdk-lib';
import { FeatureGroupWithTtl, FeatureType, TableFormat, Ttl } from '../../lib';
import { offlinePermissions } from '../../lib/enforcer/offline-permissions';
import { placeOf } from '../../lib/enforcer/offline-place';
import { OfflineWorkGroup } from '../../lib/enforcer/offline-work-group';
import { DEFAULT_DATABASE } from '../../lib/feature-group/offline-access';
import { offlineStoreOf } from '../../lib/feature-group/offline-ttl';
import { startQuery } from '../../lib/stores/offline/athena';
import { OfflineRetention } from '../../lib/operations/retention/offline/work';
import { listAll } from '../../lib/engine/concurrency';
import { ignoring } from '../../lib/engine/errors';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { DAY_MS, jobAt } from '../operations/offline-scene';
import { runWork } from '../support/steps';
import { callsTo, finishQuery } from './erasure-group';
import { askAboutErasure } from './erasure-questions';
import { FEATURES, KEYS, report, type Trial } from './trial';

const FORMATS = [TableFormat.GLUE, TableFormat.ICEBERG];
/** The groups have no online TTL, because an expiry would add a row to the history. */
const EXPECTED_RULES = /past-(limit|worst-case)|awaiting-removal|manifests|shorter-than-online/;

export interface OfflineOptions {
  readonly keyArn?: string;
  /** How long the Iceberg table keeps a snapshot. The trial waits twice as long. */
  readonly snapshotAgeSeconds: number;
}

/**
 * Deletes real offline history in both formats, with the permissions that an enforcer gets, and throws if an old file
 * stays or a young one goes. Then it erases one person. It takes up to two hours, mostly waiting for SageMaker to write.
 */
export async function askAboutOfflineStore(trial: Trial, options: OfflineOptions): Promise<void> {
  trial.alsoRemove(`the trial's Glue tables in ${DEFAULT_DATABASE}`, () => removeGlueTables(trial));
  const failure = await trial.deploy('offline', (stack) => build(stack, trial, options.keyArn));
  if (failure) throw new Error(`The offline stores could not be deployed: ${failure}`);
  const results = await Promise.allSettled(FORMATS.map((format) => check(trial, format, options)));
  const errors = results.flatMap((result) => (result.status === 'rejected' ? result.reason.message : []));
  if (errors.length > 0) throw new Error(errors.join('\n'));
}

export function build(stack: Stack, trial: Pick<Trial, 'nameOf'>, keyArn: string | undefined): void {
  const name = trial.nameOf('offline');
  const removalPolicy = RemovalPolicy.DESTROY;
  const encryptionKey = keyArn ? kms.Key.fromKeyArn(stack, 'Key', keyArn) : undefined;
  const workGroup = new OfflineWorkGroup(stack, 'WorkGroup', false);
  (workGroup.node.defaultChild as athena.CfnWorkGroup).name = name;
  // The command's own workgroup would stay in the account.
  const results = new s3.Bucket(stack, 'Results', { removalPolicy });
  const encryptionConfiguration = keyArn ? { encryptionOption: 'SSE_KMS', kmsKey: keyArn } : undefined;
  new athena.CfnWorkGroup(stack, 'ErasureWorkGroup', {
    name: trial.nameOf('erasure'),
    recursiveDeleteOption: true,
    workGroupConfiguration: {
      resultConfiguration: { outputLocation: results.s3UrlForObject('results/'), encryptionConfiguration },
    },
  });
  const role = new iam.Role(stack, 'Role', { roleName: name, assumedBy: new iam.AccountRootPrincipal() });
  const permissions = [...workGroup.permissions];
  for (const tableFormat of FORMATS) {
    const versioned = tableFormat === TableFormat.GLUE;
    const bucket = new s3.Bucket(stack, `${tableFormat}Bucket`, { versioned, removalPolicy });
    const group = new FeatureGroupWithTtl(stack, tableFormat, {
      featureGroupName: trial.nameOf(tableFormat.toLowerCase()),
      features: FEATURES.map(({ FeatureName }) => ({ name: FeatureName, type: FeatureType.STRING })),
      recordIdentifierFeatureName: KEYS.RecordIdentifierFeatureName,
      eventTimeFeatureName: KEYS.EventTimeFeatureName,
      ttl: Ttl.none(),
      offlineStore: { bucket, tableFormat, encryptionKey },
      removalPolicy,
    });
    permissions.push(...offlinePermissions(group, placeOf(offlineStoreOf(group)!.attributes), true));
  }
  for (const permission of permissions.filter(({ resources }) => resources.length > 0)) {
    role.addToPolicy(new iam.PolicyStatement(permission));
  }
}

/** SageMaker leaves a group's table when the group is deleted, as in a rollback. */
async function removeGlueTables(trial: Trial): Promise<void> {
  const client = new Glue({ region: trial.env.region });
  const DatabaseName = DEFAULT_DATABASE;
  const pages = paginateGetTables({ client }, { DatabaseName });
  const tables = await listAll(pages, (page) => page.TableList).catch(ignoring('EntityNotFoundException'));
  for (const { Name } of tables ?? []) {
    if (Name!.replaceAll('_', '-').startsWith(trial.nameOf(''))) await client.deleteTable({ DatabaseName, Name });
  }
}

async function check(trial: Trial, format: TableFormat, { keyArn, snapshotAgeSeconds }: OfflineOptions): Promise<void> {
  const { account, region } = trial.env;
  const FeatureGroupName = trial.nameOf(format.toLowerCase());
  const { FeatureGroupArn, OfflineStoreConfig } = await trial.idle(FeatureGroupName);
  const RoleArn = `arn:${FeatureGroupArn!.split(':')[1]}:iam::${account}:role/${trial.nameOf('offline')}`;
  const asRole = { region, credentials: fromTemporaryCredentials({ params: { RoleArn }, clientConfig: { region } }) };
  const workGroup = { client: new Athena(asRole), name: trial.nameOf('offline') };
  const clients = { sagemaker: new SageMaker(asRole), s3: new S3(asRole), glue: new Glue(asRole) };
  const store = new OfflineRetention(clients, FeatureGroupName, workGroup);

  const waitUntil = (what: string, isTrue: () => Promise<boolean>) => trial.waitUntil(`${what} (${format})`, isTrue);
  const outliveSnapshots = () => sleep(2 * snapshotAgeSeconds * 1_000);
  const run = async (changes = {}) => {
    trial.stopIfInterrupted();
    const summary = await runWork(store, jobAt(Math.floor(Date.now() / 1_000) * 1_000, changes), SYSTEM_CLOCK);
    const unexpected = summary.messages.filter((_, at) => !EXPECTED_RULES.test(summary.rules[at]));
    const messages = unexpected.flatMap(Object.values);
    if (messages.length > 0) throw new Error(`${format}: ${messages.join(' ')}`);
    return summary;
  };

  const { store: history, findings } = await store.inspect({ clock: SYSTEM_CLOCK });
  if (!history) throw new Error(`${format}: the group's folder is not known (${JSON.stringify(findings)}).`);
  const place = { region, name: FeatureGroupName, workGroup: trial.nameOf('erasure'), location: history.location };
  const calls = callsTo(trial, { ...place, catalog: OfflineStoreConfig!.DataCatalogConfig! });

  const dateOf = (ageDays: number) => new Date(Date.now() - ageDays * DAY_MS).toISOString().slice(0, 10);
  const filesOf = async (date: string) => {
    const folder =
      format === TableFormat.GLUE ? date.replace(/(.+)-(.+)-(.+)/, 'year=$1/month=$2/day=$3') : `=${date}/`;
    return (await calls.versions()).map(({ key }) => key).filter((key) => key.includes(folder));
  };
  const write = async (...dates: string[]) => {
    for (const date of dates) {
      const Record = FEATURES.map(({ FeatureName }) => ({ FeatureName, ValueAsString: `${date}T12:00:00Z` }));
      await new SageMakerFeatureStoreRuntime({ region }).putRecord({ FeatureGroupName, Record });
    }
    for (const date of dates) await waitUntil(`the row of ${date} in S3`, async () => (await filesOf(date)).length > 0);
  };
  const reportKeys = async (which: string, keys: string[]) => {
    const Bucket = history.location.bucket;
    const heads = await Promise.all(keys.map((Key) => new S3({ region }).headObject({ Bucket, Key })));
    const count = heads.filter(({ SSEKMSKeyId }) => SSEKMSKeyId === keyArn).length;
    report(`${format}: ${which} that have the group's key`, `${count} of ${keys.length}`);
  };

  const [old, young, later] = [60, 5, 3].map(dateOf);
  await write(old, young);
  const sageMakersFiles = await filesOf(old);
  await run();

  if (history.format === 'Iceberg') {
    const { location, table } = history;
    const sql = `ALTER TABLE \`${table!.name}\` SET TBLPROPERTIES ('vacuum_max_snapshot_age_seconds'='${snapshotAgeSeconds}')`;
    const started = await startQuery(workGroup, { location, table: table! }, sql, 'trial');
    await finishQuery(trial, workGroup, 'set the snapshot age', started);
    const files = await filesOf(old);
    report('Iceberg: files in the old day after DELETE and OPTIMIZE', `${files.length}`);
    const athenasFiles = files.filter((key) => !sageMakersFiles.includes(key));
    if (keyArn) await reportKeys("Athena's files", athenasFiles);

    await write(later);
    report('Iceberg: SageMaker still writes after the table property is set', 'yes');
    await outliveSnapshots();
    const { progress } = await run();
    report("Iceberg: the table's settings read back as", JSON.stringify(progress.inspection.store.table.settings));
  }

  const { figures } = await run({ enforcedSeconds: undefined });
  const left = await filesOf(old);
  if (left.length > 0 || figures?.backlog !== 0)
    throw new Error(`${format}: old files are still in S3: ${left.join(', ')}.`);
  if ((await filesOf(young)).length === 0) throw new Error(`${format}: the young row is gone.`);
  report(`${format}: with an enforcer's permissions`, 'the old files are gone from S3, and the young ones are there');

  await askAboutErasure({ ...calls, format, waitUntil, outliveSnapshots });
  if (keyArn)
    await reportKeys(
      'files after the erasure',
      (await calls.versions()).map(({ key }) => key),
    );
}
