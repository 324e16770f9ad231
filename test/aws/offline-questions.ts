import { setTimeout as sleep } from 'node:timers/promises';
import { Athena } from '@aws-sdk/client-athena';
import { Glue } from '@aws-sdk/client-glue';
import { paginateListObjectsV2, S3 } from '@aws-sdk/client-s3';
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
import { offlineStoreOf } from '../../lib/feature-group/offline-ttl';
import { readQuery, startQuery } from '../../lib/stores/offline/athena';
import { OfflineRetention } from '../../lib/operations/retention/offline/work';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { DAY_MS, jobAt } from '../operations/offline-scene';
import { runWork } from '../support/steps';
import { callsTo } from './erasure-group';
import { askAboutErasure } from './erasure-questions';
import { FEATURES, KEYS, report, type Trial } from './trial';

const FORMATS = [TableFormat.GLUE, TableFormat.ICEBERG];
const SNAPSHOT_AGE_SECONDS = 60;
/** AWS says that a write reaches the offline store within 15 minutes. */
const PATIENCE_MS = 25 * 60_000;

const outliveSnapshots = () => sleep(2 * SNAPSHOT_AGE_SECONDS * 1_000);

/**
 * Deletes real offline history in both formats, with the permissions that an enforcer gets, and throws if an old file
 * stays or a young one goes. Then it erases one person. It takes up to two hours, mostly waiting for SageMaker to write.
 */
export async function askAboutOfflineStore(trial: Trial, keyArn?: string): Promise<void> {
  const failure = await trial.deploy('offline', (stack) => build(stack, trial, keyArn));
  if (failure) throw new Error(`The offline stores could not be deployed: ${failure}`);
  const results = await Promise.allSettled(FORMATS.map((format) => check(trial, format, keyArn)));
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
  const results = new s3.Bucket(stack, 'Results', { removalPolicy, autoDeleteObjects: true });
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
    const bucket = new s3.Bucket(stack, `${tableFormat}Bucket`, { versioned, removalPolicy, autoDeleteObjects: true });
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

async function check(trial: Trial, format: TableFormat, keyArn: string | undefined): Promise<void> {
  const { account, region } = trial.env;
  const FeatureGroupName = trial.nameOf(format.toLowerCase());
  const { FeatureGroupArn, OfflineStoreConfig } = await trial.idle(FeatureGroupName);
  const RoleArn = `arn:${FeatureGroupArn!.split(':')[1]}:iam::${account}:role/${trial.nameOf('offline')}`;
  const asRole = { region, credentials: fromTemporaryCredentials({ params: { RoleArn }, clientConfig: { region } }) };
  const workGroup = { client: new Athena(asRole), name: trial.nameOf('offline') };
  const clients = { sagemaker: new SageMaker(asRole), s3: new S3(asRole), glue: new Glue(asRole) };
  const store = new OfflineRetention(clients, FeatureGroupName, workGroup);
  const ownS3 = new S3({ region });

  const waitUntil = async (what: string, isTrue: () => Promise<boolean>) => {
    for (const end = Date.now() + PATIENCE_MS; !(await isTrue()); await sleep(15_000)) {
      if (trial.isInterrupted || Date.now() > end) throw new Error(`${format}: gave up waiting for ${what}.`);
    }
  };
  const run = async (changes = {}) => {
    const summary = await runWork(store, jobAt(Math.floor(Date.now() / 1_000) * 1_000, changes), SYSTEM_CLOCK);
    const unexpected = summary.messages.filter(
      (_, at) => !/past-(limit|worst-case)|awaiting-removal|manifests/.test(summary.rules[at]),
    );
    const messages = unexpected.flatMap(Object.values);
    if (messages.length > 0) throw new Error(`${format}: ${messages.join(' ')}`);
    return summary;
  };

  try {
    const { store: history, findings } = await store.inspect({ clock: SYSTEM_CLOCK });
    if (!history) throw new Error(`${format}: the group's folder is not known (${JSON.stringify(findings)}).`);
    const { bucket: Bucket, root } = history.location;
    const dateOf = (ageDays: number) => new Date(Date.now() - ageDays * DAY_MS).toISOString().slice(0, 10);
    const filesOf = async (date: string) => {
      const folder =
        format === TableFormat.GLUE ? date.replace(/(.+)-(.+)-(.+)/, 'year=$1/month=$2/day=$3') : `=${date}/`;
      const keys: string[] = [];
      for await (const page of paginateListObjectsV2({ client: ownS3 }, { Bucket, Prefix: root })) {
        keys.push(...(page.Contents ?? []).map(({ Key }) => Key!).filter((key) => key.includes(folder)));
      }
      return keys;
    };
    const write = async (...dates: string[]) => {
      for (const date of dates) {
        const Record = FEATURES.map(({ FeatureName }) => ({ FeatureName, ValueAsString: `${date}T12:00:00Z` }));
        await new SageMakerFeatureStoreRuntime({ region }).putRecord({ FeatureGroupName, Record });
      }
      for (const date of dates)
        await waitUntil(`the row of ${date} in S3`, async () => (await filesOf(date)).length > 0);
    };

    const [old, young, later] = [60, 5, 3].map(dateOf);
    await write(old, young);
    await run();

    if (history.format === 'Iceberg') {
      const { table } = history;
      const sql = `ALTER TABLE \`${table!.name}\` SET TBLPROPERTIES ('vacuum_max_snapshot_age_seconds'='${SNAPSHOT_AGE_SECONDS}')`;
      const id = await startQuery(workGroup, { location: history.location, table: table! }, sql, 'trial');
      await waitUntil(
        'the snapshot age to be set',
        async () => (await readQuery(workGroup, id as string)) === 'succeeded',
      );
      const written = await Promise.all((await filesOf(old)).map((Key) => ownS3.headObject({ Bucket, Key })));
      report('Iceberg: files in the old day after DELETE and OPTIMIZE', `${written.length}`);
      if (keyArn)
        report("Iceberg: Athena's files have the group's key", `${written.every((one) => one.SSEKMSKeyId === keyArn)}`);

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

    const place = { region, name: FeatureGroupName, workGroup: trial.nameOf('erasure'), location: history.location };
    const calls = callsTo({ ...place, catalog: OfflineStoreConfig!.DataCatalogConfig! });
    await askAboutErasure({ ...calls, format, waitUntil, outliveSnapshots });
  } finally {
    // SageMaker leaves the table when the group is deleted.
    const { Database: DatabaseName, TableName: Name } = OfflineStoreConfig!.DataCatalogConfig!;
    await new Glue({ region }).deleteTable({ DatabaseName, Name });
  }
}
