import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as sdk from '@aws-sdk/client-sagemaker';
import * as recordsSdk from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { Ttl } from '../../lib/core/ttl';
import { fromTtlDuration } from '../../lib/core/ttl-duration';
import { LocalFeatureStore, type LocalFeatureStoreOptions, type ServiceCall } from '../../lib/testing';
import type { StepClock } from '../support/fake-clock';
import { offlineEnvironment } from '../support/offline';
import { runCdk, type Outcome } from '../support/run';
import { RehearsedAccount, ADMINISTRATOR, CLOUDFORMATION } from './account';
import { cloudFormationApi } from './cloudformation-api';
import { Endpoint } from './endpoint';
import { EnforcerRuntime } from './enforcer-runtime';
import { runFunction } from './lambda';
import { DEFAULT_READINGS, type Readings } from './readings';
import { Unsupported, type Properties, type Resource } from './types';

export interface RehearsalOptions extends Pick<LocalFeatureStoreOptions, 'assumptions'> {
  readings?: Partial<Readings>;
  /** Skips the CDK's template validation, which takes seconds to start. */
  skipsValidation?: boolean;
  /**
   * The time of the stores and of enforcers, whose built bundle then runs in this process. By default it is the
   * machine's time, and each invocation runs the uploaded code in a child process.
   */
  clock?: StepClock;
}

const MAX_FUNCTION_SECONDS = 60;

const sendWith = (client: any, commands: any) => (operation: string, input: Properties) =>
  client.send(new commands[`${operation}Command`](input));

/** An AWS account on 127.0.0.1 that the real CDK CLI deploys to. It shows that our parts fit, not what AWS does. */
export class Rehearsal {
  static async start(options: RehearsalOptions = {}): Promise<Rehearsal> {
    const rehearsal = new Rehearsal(options);
    rehearsal.store = await LocalFeatureStore.start({
      assumptions: { createSeconds: 0.1, updateSeconds: 0.1, ...options.assumptions },
      now: options.clock && new Date(options.clock.now()),
      intercept: (call) => rehearsal.intercept(call),
    });
    rehearsal.sagemaker = new sdk.SageMaker(rehearsal.configFor(ADMINISTRATOR));
    rehearsal.records = new recordsSdk.SageMakerFeatureStoreRuntime(rehearsal.configFor(ADMINISTRATOR));
    rehearsal.cloudFormationsClient = new sdk.SageMaker(rehearsal.configFor(CLOUDFORMATION));
    await rehearsal.endpoint.listen();
    return rehearsal;
  }

  readonly account: RehearsedAccount;
  readonly folder = mkdtempSync(join(tmpdir(), 'rehearsal-'));
  /** Every call to SageMaker, the denied ones too. */
  readonly calls: ServiceCall[] = [];
  store!: LocalFeatureStore;
  /** Clients that may do anything. */
  sagemaker!: sdk.SageMaker;
  records!: recordsSdk.SageMakerFeatureStoreRuntime;
  /** While this is set, SageMaker accepts each update that it matches and then fails it. */
  failsUpdate?: (input: Properties) => boolean;

  private readonly endpoint: Endpoint;
  private cloudFormationsClient!: sdk.SageMaker;
  private runtime?: EnforcerRuntime;

  private constructor(private readonly options: RehearsalOptions) {
    this.account = new RehearsedAccount(
      { ...DEFAULT_READINGS, ...options.readings },
      (operation, input) => sendWith(this.cloudFormationsClient, sdk)(operation, input),
      (fn, request) => this.sendRequest(fn, request),
      options.clock,
    );
    this.account.readTemplate = (url) => JSON.parse(this.endpoint.read(new URL(url).pathname).toString());
    const { data } = this.account;
    const cloudFormation = cloudFormationApi(this.account);
    Object.assign<typeof data.services, typeof data.services>(data.services, {
      sagemaker: (...call) => sendWith(this.sagemaker, sdk)(...call),
      records: (...call) => sendWith(this.records, recordsSdk)(...call),
      stepFunctions: (...call) => this.enforcers.stepFunctions.call(...call),
      cloudFormation: (operation, input) => {
        if (!cloudFormation[operation]) throw new Unsupported(`the operation ${operation}`);
        return cloudFormation[operation](input);
      },
    });
    this.endpoint = new Endpoint({
      violations: this.account.violations,
      hasBucket: (name) => data.s3.buckets.has(name),
      call: (caller, ...call) => (caller === ADMINISTRATOR ? data.call(...call) : this.enforcers.call(caller, ...call)),
    });
  }

  /** Runs the deployed enforcers. It loads their bundle, so it is made only when it is needed. */
  get enforcers(): EnforcerRuntime {
    const { account, options } = this;
    return (this.runtime ??= new EnforcerRuntime({
      account: account.data,
      resources: () => account.resources,
      isAllowed: (...need) => account.iam.isAllowed(...need),
      runFunction: options.clock ? undefined : async (fn, request) => (await this.run(fn, request)).result,
    }));
  }

  /** An environment in which AWS clients and the CDK CLI reach only this rehearsal. */
  get environment(): Record<string, string> {
    return {
      ...offlineEnvironment(this.endpoint.url),
      AWS_ENDPOINT_URL_SAGEMAKER: this.store.endpoint,
      AWS_ENDPOINT_URL_SAGEMAKER_FEATURESTORE_RUNTIME: this.store.endpoint,
      CDK_HOME: this.folder,
      ...(this.options.skipsValidation && { CDK_VALIDATION: 'false' }),
    };
  }

  /** Runs the CDK CLI. A failed deployment is an outcome; anything that the rehearsal doesn't model is an error. */
  async cdk(...args: string[]): Promise<Outcome> {
    const outcome = await runCdk(args, this.environment);
    const violations = this.account.violations.splice(0);
    if (violations.length > 0) throw new Error(`The rehearsal stopped:\n${violations.join('\n')}\n${outcome.stderr}`);
    return outcome;
  }

  /** Invokes the deployed function whose logical id starts with `prefix`. */
  async invoke(prefix: string, event: unknown): Promise<any> {
    const isWanted = ({ type, logicalId }: Resource) =>
      type === 'AWS::Lambda::Function' && logicalId.startsWith(prefix);
    return (await this.run([...this.account.resources].find(isWanted)!, event)).result;
  }

  /** The group's TTL in words, or undefined if there is no such group. */
  async liveTtl(FeatureGroupName: string): Promise<string | undefined> {
    try {
      const { OnlineStoreConfig } = await this.sagemaker.describeFeatureGroup({ FeatureGroupName });
      return fromTtlDuration(OnlineStoreConfig?.TtlDuration).toString();
    } catch (error) {
      if (error instanceof sdk.ResourceNotFound) return undefined;
      throw error;
    }
  }

  /** Makes an SDK client call SageMaker as this caller. */
  configFor(accessKeyId: string) {
    return { ...this.store.clientConfig, credentials: { accessKeyId, secretAccessKey: 'test' } };
  }

  async stop(): Promise<void> {
    this.endpoint.close();
    await this.store.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private intercept(call: ServiceCall): void {
    const { clock } = this.options;
    const behindSeconds = clock ? Math.floor((clock.now() - this.store.clock.now().getTime()) / 1_000) : 0;
    if (behindSeconds > 0) this.store.clock.advance(Ttl.seconds(behindSeconds));
    this.calls.push(call);
    this.account.authorize(call);
    if (call.operation === 'UpdateFeatureGroup' && this.failsUpdate?.(call.input)) {
      this.store.failNextUpdate(`The rehearsal was asked to fail this update (call ${this.calls.length}).`);
    }
  }

  private async sendRequest(fn: Resource, request: Properties): Promise<string[]> {
    const path = `/responses/${request.RequestId}`;
    const { log } = await this.run(fn, { ...request, ResponseURL: `${this.endpoint.url}${path}?signature=secret` });
    if (log.includes('secret')) this.account.violations.push('The function logged its response URL.');
    return (this.endpoint.objects.get(path) ?? []).map(String);
  }

  private run(fn: Resource, event: unknown) {
    const { folder, environment } = this;
    const readObject = (path: string) => this.endpoint.read(path);
    return runFunction(fn, event, { folder, environment, readObject, maxSeconds: MAX_FUNCTION_SECONDS });
  }
}
