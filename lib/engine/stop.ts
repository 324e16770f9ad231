import { holdFinding, type Hold } from '../core/legal-hold';
import { SafeError } from './errors';

const STOP_REASONS = {
  interrupted: 'it was interrupted',
  'execution-ended': 'its execution was stopped, failed or timed out',
  'stack-not-ready': 'a deployment of its stack began',
  'mode-changed': "the enforcer's mode changed",
  'target-removed': 'the target was removed from the enforcer',
  'limit-changed': 'the declared limit changed',
  'subjects-changed': "the target's subjects changed",
  'request-withdrawn': 'an erasure request was deleted or replaced',
  'created-again': "the group or table was deleted or created again, or the table's TTL setting was changed",
  'version-changed': 'another version of cdk-feature-store-ttl was deployed',
  'legal-hold': 'the group or table is held',
};

/** Why a run may no longer work on a store. */
export type StopReason = keyof typeof STOP_REASONS;

export class StoppedError extends SafeError {
  public constructor(public readonly reason: StopReason) {
    super('Stopped', `The run ended early, because ${STOP_REASONS[reason]}.`);
  }
}

/** The stop for a legal hold, or for tags that can't be read. */
export class HeldError extends StoppedError {
  public override readonly fix?: string;

  public constructor(public readonly hold: Hold) {
    super('legal-hold');
    const { text, fix } = holdFinding(hold);
    [this.message, this.fix] = [`${this.message} ${text}`, fix];
  }
}
