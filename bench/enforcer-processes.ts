import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Endpoint } from '../test/rehearsal/endpoint';
import { isSageMaker } from '../test/support/account';
import {
  accountWith,
  GeneratedGroups,
  HIGHEST_RATE,
  OLD_EVERY,
  runAndCheck,
  type RecordRequest,
} from './enforcer-account';

export interface ProcessRun {
  readonly size: number;
  readonly oldEvery?: number;
  readonly workers?: number;
  readonly deleteLatencyMs?: number;
}

export interface ProcessResult {
  /** The highest resident memory of any one process. */
  readonly megabytes: number;
  readonly seconds: number;
  /** From the first `DeleteRecord` request to the last answer. */
  readonly deletionsPerSecond: number;
}

/** As Lambda does, it starts a process when none is idle, and uses it again for later invocations. */
class Functions {
  public peakBytes = 0;
  private readonly all: ChildProcess[] = [];
  private readonly idle: ChildProcess[] = [];

  public constructor(private readonly env: Record<string, string>) {}

  public async invoke(request: object): Promise<unknown> {
    const child = this.idle.pop() ?? this.start();
    const { result, peakBytes } = await new Promise<{ result: unknown; peakBytes: number }>((resolve, reject) => {
      child.once('message', resolve).once('exit', () => reject(new Error('A function crashed.')));
      child.send(request);
    });
    this.peakBytes = Math.max(this.peakBytes, peakBytes);
    this.idle.push(child.removeAllListeners('exit'));
    return result;
  }

  public stop(): void {
    for (const child of this.all) child.kill();
  }

  private start(): ChildProcess {
    const script = join(__dirname, 'enforcer-function.cjs');
    const child = fork(script, { env: this.env, execArgv: [], stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    this.all.push(child);
    return child;
  }
}

/** One deleting run of the state machines, with the built handler in processes that call this one over HTTP. */
export async function runInProcesses(run: ProcessRun): Promise<ProcessResult> {
  const { size, oldEvery = OLD_EVERY, workers, deleteLatencyMs } = run;
  const account = await accountWith({ rate: HIGHEST_RATE, workers });
  let groups = new GeneratedGroups(0, Date.now());
  let [firstDeletion, lastDeletion] = [Infinity, 0];

  const endpoint = new Endpoint(account, async (service, operation, input, { caller = '' }) => {
    if (!isSageMaker(service)) return account.runtime.call(caller, service, operation, input);
    if (service === 'sagemaker') return account.store.call(operation, input);
    if (operation === 'DeleteRecord') {
      firstDeletion = Math.min(firstDeletion, performance.now());
      if (deleteLatencyMs) await sleep(deleteLatencyMs);
      lastDeletion = performance.now();
    }
    return groups.answer(operation, input as unknown as RecordRequest);
  });
  await endpoint.listen();
  const role = account.resources.find(({ logicalId }) => logicalId.startsWith('EnforcerOnlineRole'));
  const functions = new Functions({ ...endpoint.environment, AWS_ACCESS_KEY_ID: role?.physicalId ?? '' });
  account.runtime.aroundInvocation = (request: object) => functions.invoke(request);

  try {
    // The first run warns, and the waiting period is counted in whole seconds.
    await account.run();
    await sleep(1_000);
    groups = new GeneratedGroups(size, Date.now(), oldEvery);
    const start = performance.now();
    await runAndCheck(account, size / oldEvery);
    groups.check(1);
    return {
      megabytes: functions.peakBytes / 1e6,
      seconds: (performance.now() - start) / 1_000,
      deletionsPerSecond: size / oldEvery / ((lastDeletion - firstDeletion) / 1_000),
    };
  } finally {
    functions.stop();
    await endpoint.close();
  }
}
