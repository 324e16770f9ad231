import { createHash } from 'node:crypto';
import type { S3Client } from '@aws-sdk/client-s3';
import type { SNSClient } from '@aws-sdk/client-sns';
import type { EnforcerConfig, EnforcerTarget } from '../../core/enforcer-config';
import { RECHECK_PREFIX, type EnforcerMetric, type Run } from '../../core/enforcer-protocol';
import type { StepContext } from '../../engine/step';
import type { Erasure, ErasureFiles } from '../../operations/erase/work';
import type { ErasureSpec } from '../../operations/erase/work-for';
import type { RetentionWork } from '../../operations/retention/job';
import type { Journals } from '../../operations/retention/journal';
import type { Deployment } from './deployment';

/** Everything outside itself that an enforcer's function uses. */
export interface Services {
  readonly s3: S3Client;
  readonly sns: SNSClient;
  readonly deployment: Deployment;
  /** The version of this package. */
  readonly version: string;
  readonly workFor: (target: EnforcerTarget, config: EnforcerConfig, journals?: Journals) => RetentionWork;
  readonly erasureFor: (spec: ErasureSpec, config: EnforcerConfig, files: ErasureFiles) => Erasure;
  publish(dimensions: Record<string, string>, values: Partial<Record<EnforcerMetric, number>>): void;
}

/** One invocation of an enforcer's function. */
export interface Invocation extends Services, StepContext {
  /** The time at which Lambda ends the invocation, whatever it is doing. */
  readonly endsAt: number;
  /** The configuration when the invocation began. */
  readonly config: EnforcerConfig;
}

/** Unique to an execution, and ordered as the runs started. An execution's own name is the user's text. */
export function runId({ executionArn, startedAt }: Run): string {
  const time = new Date(startedAt).toISOString().replace(/[-:.]/g, '');
  return `${time}-${createHash('sha256').update(executionArn).digest('hex').slice(0, 8)}`;
}

/** The start of a run, from its id. */
export function timeOfRun(id: string): number {
  return Date.parse(id.replace(/^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\d)(\d{3}Z).*/s, '$1-$2-$3:$4:$5.$6'));
}

export function isRecheck({ executionArn }: Run): boolean {
  return executionArn.split(':').at(-1)?.startsWith(RECHECK_PREFIX) === true;
}

/** The enforcer's name, which is its state machine's, and where it runs. */
export function enforcerOf({ stateMachineArn }: Pick<Run, 'stateMachineArn'>): {
  name: string;
  account: string;
  region: string;
} {
  const [, , , region = '', account = '', , name = ''] = stateMachineArn.split(':');
  return { name, account, region };
}
