import { aws_s3 as s3 } from 'aws-cdk-lib';
import { EnforcementMode, TableFormat, Ttl, TtlEnforcer } from '../lib';
import { RECEIPTS_PREFIX, REQUESTS_PREFIX } from '../lib/core/erasure';
import { sum } from '../lib/core/lists';
import type { Receipt } from '../lib/reports/receipt';
import { DAY, EnforcerAccount } from '../test/enforcer/account';
import { Shop } from '../test/erase/shop';
import type { Execution, StepFunctions } from '../test/rehearsal/step-functions';
import { addGroup, newStack } from '../test/support/stacks';
import { meter, type Metered } from './enforcer-simulation';
import { GeneratedFiles, personOf, type FileRequest } from './erasure-files';

/** The default `erasureDeadline`. */
const MAX_RUNS = 30;
const OFFLINE_TARGET = 'erase/offline/sessions';

export interface Erasures {
  readonly files: number;
  /** Each is for one person, unless more people are present. */
  readonly requests: number;
  /** How many of the people are in the store. Each has one row in one file. */
  readonly present: number;
  readonly workers?: number;
}

export interface ErasureUsage extends Metered {
  readonly transitions: number;
  readonly runs: number;
  /** The run that reads every file, and erases. */
  readonly firstRunSeconds: number;
  /** Within that run, the execution of the state machine for the offline store, from its start to its end. */
  readonly storeSeconds: number;
}

async function accountFor({ workers }: Erasures): Promise<EnforcerAccount> {
  const stack = newStack();
  const offlineStore = { bucket: new s3.Bucket(stack, 'Lake', { bucketName: 'lake' }), tableFormat: TableFormat.GLUE };
  const group = addGroup(stack, { featureGroupName: 'sessions', ttl: Ttl.none(), offlineStore });
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE, workers });
  enforcer.addFeatureGroup(group, { subjects: { user: 'user_id' } });
  // The source loads modules with `import()`, for which the fake clock would not wait.
  const account = new EnforcerAccount({ isBuilt: true, assumptions: { createSeconds: 0, updateSeconds: 0 } });
  await account.deploy(stack);
  return account;
}

/** The executions that start for this target from now on. The result keeps growing. */
function executionsFor(target: string, stepFunctions: StepFunctions): readonly Execution[] {
  const executions: Execution[] = [];
  const start = stepFunctions.start.bind(stepFunctions);
  stepFunctions.start = (arn, input?: { readonly target?: string }, name?: string) => {
    const execution = start(arn, input, name);
    if (input?.target === target) executions.push(execution);
    return execution;
  };
  return executions;
}

/** Daily runs of the real state machines and handler on a fake clock, until every request is complete. */
export async function simulateErasures(erasures: Erasures): Promise<ErasureUsage> {
  const { requests, present } = erasures;
  const account = await accountFor(erasures);
  const { clock, runtime, s3: buckets } = account;
  const people = Array.from({ length: Math.max(requests, present) }, (_, number) => personOf(number));
  const { root } = await new Shop(account).history();
  const files = new GeneratedFiles(root, erasures.files, people.slice(0, present), clock.now());
  account.services.s3 = (operation, input: FileRequest) =>
    input.Bucket === 'lake' ? files.answer(operation, input) : buckets.call(operation, input);

  const workBucket = buckets.bucket(String([...buckets.buckets.keys()].find((name) => name.startsWith('enforcer'))));
  for (let number = 0; number < requests; number++) {
    const identifiers = people.filter((_, position) => position % requests === number);
    const request = { formatVersion: 1, reference: `DSAR-${number}`, subject: 'user', identifiers };
    workBucket.put(`${REQUESTS_PREFIX}${request.reference}/user.json`, JSON.stringify(request));
  }

  const used = meter(account);
  const storeExecutions = executionsFor(OFFLINE_TARGET, runtime.stepFunctions);
  const runSeconds: number[] = [];
  while (account.objects(REQUESTS_PREFIX).length > 0 && runSeconds.length < MAX_RUNS) {
    clock.advance(DAY - (clock.now() % DAY));
    const start = clock.now();
    await account.run();
    runSeconds.push((clock.now() - start) / 1_000);
  }

  await files.check();
  const receipts = account.objects(RECEIPTS_PREFIX).map(([, body]) => JSON.parse(body) as Partial<Receipt>);
  const complete = receipts.filter(({ status }) => status === 'complete');
  const erased = sum(
    complete.flatMap(({ stores = [] }) => stores),
    (store) => store.erased,
  );
  if (complete.length !== requests || erased !== present || runtime.denied.length > 0) {
    throw new Error(`A wrong result: ${JSON.stringify([receipts.at(-1), runtime.denied])}`);
  }
  const [first] = storeExecutions;
  if (first?.stopDate === undefined) throw new Error(`No execution for ${OFFLINE_TARGET} has ended.`);
  return {
    ...used,
    // Submitting a request is one more write.
    calls: { ...used.calls, PutObject: (used.calls.PutObject ?? 0) + requests },
    transitions: sum(runtime.stepFunctions.executions, ({ transitions }) => transitions),
    runs: runSeconds.length,
    firstRunSeconds: runSeconds[0] ?? NaN,
    storeSeconds: first.stopDate - first.startDate,
  };
}
