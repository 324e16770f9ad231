import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as sdk from '@aws-sdk/client-sagemaker';
import * as recordsSdk from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { fromTtlDuration } from '../../lib/core/ttl-duration';
import type { LocalFeatureStoreOptions, ServiceCall } from '../../lib/testing';
import { DEFAULT_ASSUMPTIONS } from '../../lib/testing/assumptions';
import { isSageMaker, type AwsCall } from '../support/account';
import type { StepClock } from '../support/fake-clock';
import { runCdk, type Outcome } from '../support/run';
import { RehearsedAccount, ADMINISTRATOR, CLOUDFORMATION } from './account';
import { cloudFormationApi } from './cloudformation-api';
import { Endpoint, type EndpointCall } from './endpoint';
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
const SESSION = { SecretAccessKey: 'test', SessionToken: 'test', Expiration: '2999-01-01T00:00:00Z' };

/** An AWS account on 127.0.0.1 that the real CDK CLI deploys to. It shows that our parts fit, not what AWS does. */
export class Rehearsal {
  static async start(options: RehearsalOptions = {}): Promise<Rehearsal> {
    const rehearsal = new Rehearsal(options);
    await rehearsal.endpoint.listen();
    rehearsal.sagemaker = new sdk.SageMaker(rehearsal.configFor(ADMINISTRATOR));
    rehearsal.records = new recordsSdk.SageMakerFeatureStoreRuntime(rehearsal.configFor(ADMINISTRATOR));
    rehearsal.cloudFormationsClient = new sdk.SageMaker(rehearsal.configFor(CLOUDFORMATION));
    return rehearsal;
  }

  readonly account: RehearsedAccount;
  readonly folder = mkdtempSync(join(tmpdir(), 'rehearsal-'));
  /** Every call to SageMaker, the denied ones too. */
  readonly calls: ServiceCall[] = [];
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
      (operation, input) => this.cloudFormationsClient.send(new (sdk as any)[`${operation}Command`](input)),
      (fn, request) => this.sendRequest(fn, request),
      options.clock,
      { ...DEFAULT_ASSUMPTIONS, createSeconds: 0.1, updateSeconds: 0.1, ...options.assumptions },
    );
    this.account.readTemplate = (url) => JSON.parse(this.endpoint.read(new URL(url).pathname).toString());
    const { data } = this.account;
    const cloudFormation = cloudFormationApi(this.account);
    Object.assign<typeof data.services, typeof data.services>(data.services, {
      stepFunctions: (...call) => this.enforcers.stepFunctions.call(...call),
      cloudFormation: (operation, input) => {
        if (!cloudFormation[operation]) throw new Unsupported(`the operation ${operation}`);
        return cloudFormation[operation](input);
      },
    });
    data.answers.AssumeRole = ({ RoleArn }) => ({ Credentials: { ...SESSION, AccessKeyId: this.callerFor(RoleArn) } });
    data.intercept = (call) => isSageMaker(call.service) && this.beforeSageMaker(call);
    // Any role can call SageMaker, and is checked there. Only roles with an enforcer's policies call the other services.
    const call: EndpointCall = (service, operation, input, origin) =>
      origin.caller === ADMINISTRATOR || isSageMaker(service)
        ? data.call(service, operation, input, origin)
        : this.enforcers.call(origin.caller!, service, operation, input);
    this.endpoint = new Endpoint(data, call, this.account.violations);
  }

  get store() {
    return this.account.data.store;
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
      ...this.endpoint.environment,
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
    return this.endpoint.configFor(accessKeyId);
  }

  async stop(): Promise<void> {
    await this.endpoint.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** A role that a stack has made keeps to its policies. Any other, such as the CDK's own, may do anything. */
  private callerFor(roleArn: string): string {
    const isRole = ({ type, physicalId }: Resource) => type === 'AWS::IAM::Role' && roleArn.endsWith(`/${physicalId}`);
    return [...this.account.resources].find(isRole)?.physicalId ?? ADMINISTRATOR;
  }

  /** An enforcer that runs in this process has no access key. Its runtime has checked the call already. */
  private beforeSageMaker({ operation, input, caller = ADMINISTRATOR }: AwsCall): void {
    this.calls.push({ operation, input, caller });
    this.account.authorize({ operation, input, caller });
    if (operation !== 'UpdateFeatureGroup' || !this.failsUpdate?.(input)) return;
    const reason = `The rehearsal was asked to fail this update (call ${this.calls.length}).`;
    this.store.service.controlPlane.updateFailures.push(reason);
  }

  private async sendRequest(fn: Resource, request: Properties): Promise<string[]> {
    const path = `/responses/${request.RequestId}`;
    const { log } = await this.run(fn, { ...request, ResponseURL: `${this.endpoint.url}${path}?signature=secret` });
    if (log.includes('secret')) this.account.violations.push('The function logged its response URL.');
    // The function ran by the machine's clock.
    const shiftMs = this.account.clock.now() - Date.now();
    for (const line of log.split('\n').filter((one) => one.startsWith('{"_aws"'))) {
      this.enforcers.log.push(line.replace(/(?<="Timestamp":)\d+/, (time) => String(Number(time) + shiftMs)));
    }
    return (this.endpoint.objects.get(path) ?? []).map(String);
  }

  private run(fn: Resource, event: unknown) {
    const { folder, environment } = this;
    const readObject = (path: string) => this.endpoint.read(path);
    return runFunction(fn, event, { folder, environment, readObject, maxSeconds: MAX_FUNCTION_SECONDS });
  }
}
