import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { SageMaker } from '@aws-sdk/client-sagemaker';
import type { LocalFeatureStoreOptions } from '../../lib/testing';
import { DEFAULT_ASSUMPTIONS } from '../../lib/testing/assumptions';
import { Endpoint } from '../rehearsal/endpoint';
import { Account, isSageMaker, type Origin } from '../support/account';
import { SYSTEM_CLOCK, type StepClock } from '../support/fake-clock';
import { ROOT, runNode } from '../support/run';
import { runInProcess } from './run-in-process';

export const BIN = join(ROOT, 'dist', 'cli', 'feature-ttl.js');

type Assumptions = LocalFeatureStoreOptions['assumptions'];
type Call = Origin & { operation: string; input: any };

/** The account and the folder in which the command runs. */
export class World {
  readonly account: Account<StepClock>;
  readonly endpoint: Endpoint;
  readonly folder = mkdtempSync(join(tmpdir(), 'feature-ttl-'));
  /** The calls to SageMaker, and those to the other services. */
  readonly calls: Call[] = [];
  readonly otherCalls: Call[] = [];
  /** Runs before each SageMaker call. The account's own hook runs before every call. */
  intercept?: (call: Call) => unknown;
  sagemaker!: SageMaker;

  constructor(assumptions: Assumptions, clock: StepClock = SYSTEM_CLOCK) {
    this.account = new Account(clock, { assumptions: { ...DEFAULT_ASSUMPTIONS, featuresPerPage: 2, ...assumptions } });
    this.endpoint = new Endpoint(this.account, async (service, operation, input, origin) => {
      const call = { operation, input, ...origin };
      (isSageMaker(service) ? this.calls : this.otherCalls).push(call);
      if (isSageMaker(service)) await this.intercept?.(call);
      return this.account.call(service, operation, input, origin);
    });
  }

  async start(): Promise<void> {
    await this.endpoint.listen();
    this.sagemaker = new SageMaker(this.clientConfig);
  }

  async stop(): Promise<void> {
    await this.endpoint.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** For a test's own SageMaker clients. */
  get clientConfig() {
    return this.endpoint.configFor('local');
  }

  get environment(): NodeJS.ProcessEnv {
    return {
      ...this.endpoint.environment,
      HOME: this.folder,
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined,
    };
  }

  /** Runs the command in this process. With `typed`, it runs on a terminal where the user types that text. */
  run(args: string[], environment: NodeJS.ProcessEnv = {}, typed?: string | Readable) {
    return runInProcess(args, { cwd: this.folder, env: { ...this.environment, ...environment }, typed });
  }

  /** Runs the built command in a process of its own. */
  spawn(args: string[], environment: NodeJS.ProcessEnv = {}) {
    return runNode([BIN, ...args], { cwd: this.folder, env: { ...this.environment, ...environment } });
  }

  async json(...args: string[]): Promise<any> {
    const { code, stdout, stderr } = await this.run([...args, '--json']);
    if (stdout === '') throw new Error(stderr);
    return { code, stderr, ...JSON.parse(stdout) };
  }

  /** Creates an online group with the features `id` and `at`, unless `request` says otherwise. */
  async createGroup(FeatureGroupName: string, request: object = {}): Promise<void> {
    await this.sagemaker.createFeatureGroup({
      FeatureGroupName,
      RecordIdentifierFeatureName: 'id',
      EventTimeFeatureName: 'at',
      FeatureDefinitions: [
        { FeatureName: 'id', FeatureType: 'String' },
        { FeatureName: 'at', FeatureType: 'Fractional' },
      ],
      OnlineStoreConfig: { EnableOnlineStore: true },
      ...request,
    });
  }

  async setTtl(FeatureGroupName: string, days: number): Promise<void> {
    await this.sagemaker.updateFeatureGroup({
      FeatureGroupName,
      OnlineStoreConfig: { TtlDuration: { Unit: 'Days', Value: days } },
    });
  }
}

export const ROLE_ARN = 'arn:aws:iam::123456789012:role/service-role/Writer';

export const OFFLINE = { RoleArn: ROLE_ARN, OfflineStoreConfig: { S3StorageConfig: { S3Uri: 's3://history/groups' } } };

export function online(days: number, more: object = {}) {
  return { OnlineStoreConfig: { EnableOnlineStore: true, TtlDuration: { Unit: 'Days', Value: days }, ...more } };
}

/** Gives each test a new world. */
export function eachWorld(use: (world: World) => void, assumptions: Assumptions = {}, clock?: StepClock): void {
  let world: World;
  beforeEach(async () => {
    world = new World(assumptions, clock);
    await world.start();
    use(world);
  });
  afterEach(() => world.stop());
}
