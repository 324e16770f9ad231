import { parseArgs } from 'node:util';
import { STS } from '@aws-sdk/client-sts';
import { askCloudFormation } from './cloudformation-questions';
import { checkEnforcer } from './enforcer';
import { checkLifecycle } from './lifecycle';
import { askAboutOfflineStore } from './offline-questions';
import { askAboutRecords, askSageMaker } from './sagemaker-questions';
import { Trial } from './trial';

const USAGE = `This creates stacks, feature groups and an enforcer in a real, bootstrapped AWS account, which costs money, and removes them.
To agree, name the account that your credentials belong to:

  npm run test:aws -- --create-in-account 123456789012 --region eu-west-1

  --key ARN     also encrypt the lifecycle's group with this KMS key
  --in-memory   also try a TTL on the InMemory tier, which is slow to create and billed by the hour
  --offline     also try the offline TTL and an erasure, which takes up to two hours. You must be able to assume a role of the account`;

const NOT_OBSERVED = `Not observed: call rates, which only a load test shows; which spelling of an ARN IAM checks; the offline store's
entry for an expiry, which takes days; what Iceberg needs of a key; CloudWatch's namespace; CloudTrail and drift results;
the enforcer's schedule and alarms.`;

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: { 'create-in-account': text, region: text, key: text, 'in-memory': flag, offline: flag },
  });
  const { 'create-in-account': account = '', region } = values;
  if (!/^\d{12}$/.test(account) || !region) throw new Error(USAGE);

  const { Account } = await new STS({ region }).getCallerIdentity();
  if (Account !== account) throw new Error(`The credentials belong to account ${Account}, not ${account}.`);

  const trial = new Trial({ account, region });
  process.on('SIGINT', () => (trial.isInterrupted = true));
  try {
    console.log(`The lifecycle, under names that start with ${trial.nameOf('')}`);
    await checkLifecycle(trial, values.key).catch(fail);
    console.log('An enforcer');
    await checkEnforcer(trial).catch(fail);
    console.log('What CloudFormation does by itself');
    await askCloudFormation(trial).catch(fail);
    console.log('What SageMaker does');
    await askSageMaker(trial).catch(fail);
    await askAboutRecords(trial, 'Standard').catch(fail);
    if (values['in-memory']) await askAboutRecords(trial, 'InMemory').catch(fail);
    if (values.offline) {
      console.log('What happens in an offline store');
      await askAboutOfflineStore(trial, values.key).catch(fail);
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
