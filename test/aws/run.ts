import { parseArgs } from 'node:util';
import { STS } from '@aws-sdk/client-sts';
import { askCloudFormation } from './cloudformation-questions';
import { askDynamoDb } from './dynamodb-questions';
import { checkEnforcer } from './enforcer';
import { checkLifecycle } from './lifecycle';
import { askAboutOfflineStore, type OfflineOptions } from './offline-questions';
import { askAboutRecords, askSageMaker } from './sagemaker-questions';
import { checkTableEnforcer } from './table-enforcer';
import { askAboutCollections, checkUpgrade } from './tier-questions';
import { Trial } from './trial';

interface Step {
  readonly title: string;
  /** It runs only with the flag of its name, or with `--only`. */
  readonly isOptional?: boolean;
  run(trial: Trial, options: OfflineOptions): Promise<void>;
}

const STEPS: Record<string, Step> = {
  lifecycle: { title: 'The lifecycle', run: (trial, { keyArn }) => checkLifecycle(trial, keyArn) },
  enforcer: { title: 'An enforcer', run: checkEnforcer },
  table: { title: 'An enforcer of a DynamoDB table', run: (trial, { keyArn }) => checkTableEnforcer(trial, keyArn) },
  dynamodb: { title: 'What DynamoDB does', run: askDynamoDb },
  cloudformation: { title: 'What CloudFormation does by itself', run: askCloudFormation },
  sagemaker: { title: 'What SageMaker does', run: askSageMaker },
  records: { title: 'What happens to records', run: (trial) => askAboutRecords(trial, 'Standard') },
  upgrade: { title: 'Standard_V2', run: checkUpgrade },
  'in-memory': {
    title: 'The in-memory tier',
    isOptional: true,
    run: (trial) => askAboutRecords(trial, 'InMemory').then(() => askAboutCollections(trial)),
  },
  offline: { title: 'What happens in an offline store', isOptional: true, run: askAboutOfflineStore },
};

const USAGE = `This creates stacks, feature groups, tables and enforcers in a real, bootstrapped AWS account, which costs money, and removes them.
To agree, name the account that your credentials belong to:

  npm run test:aws -- --create-in-account 123456789012 --region eu-west-1

  --key ARN               also encrypt the lifecycle's group, the enforcer's table and the offline stores with this KMS key
  --in-memory             also try a TTL and collections on the InMemory tier, which is slow to create and billed by the hour
  --offline               also try the offline TTL and an erasure, which takes up to two hours. You must be able to assume a role of the account
  --snapshot-age SECONDS  how long the Iceberg table keeps a snapshot, 60 by default
  --only STEP             run only this step. You can repeat it. The steps: ${Object.keys(STEPS).join(', ')}`;

const NOT_OBSERVED = `Not observed: SageMaker's call rates, which only a load test shows; which spelling of an ARN IAM checks; the offline
store's entry for an expiry, which takes days; what Iceberg needs of a key; CloudWatch's namespace; CloudTrail and drift results;
the enforcer's schedule and alarms. Nor what needs DynamoDB to delete an item, which can take days: how long that takes, an expiry
that is almost five years past, and Lambda's filter on userIdentity.`;

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: {
      'create-in-account': text,
      region: text,
      key: text,
      'in-memory': flag,
      offline: flag,
      'snapshot-age': text,
      only: { ...text, multiple: true },
    },
  });
  const { 'create-in-account': account = '', region, key: keyArn, 'snapshot-age': age = '60', only } = values;
  const isValid = /^[1-9]\d*$/.test(age) && (only ?? []).every((name) => Object.hasOwn(STEPS, name));
  if (!/^\d{12}$/.test(account) || !region || !isValid) throw new Error(USAGE);
  const steps = Object.entries(STEPS).filter(
    ([name, { isOptional }]) => (isOptional && name in values) || (only?.includes(name) ?? !isOptional),
  );

  const { Account } = await new STS({ region }).getCallerIdentity();
  if (Account !== account) throw new Error(`The credentials belong to account ${Account}, not ${account}.`);

  const trial = new Trial({ account, region });
  process.on('SIGINT', () => (trial.isInterrupted = true));
  try {
    console.log(`Every name starts with ${trial.nameOf('')}`);
    for (const [, { title, run }] of steps) {
      trial.stopIfInterrupted();
      console.log(title);
      await run(trial, { keyArn, snapshotAgeSeconds: Number(age) }).catch(fail);
    }
    console.log(NOT_OBSERVED);
  } finally {
    console.log('Cleaning up');
    const left = await trial.cleanUp();
    if (left.length > 0) fail(new Error(`Check for these, and remove them by hand: ${left.join(', ')}.`));
  }
}

function fail(error: Error): void {
  console.error(error.message);
  process.exitCode = 1;
}

main().catch(fail);
