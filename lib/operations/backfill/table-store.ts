import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { RetentionStore } from '../retention/store';
import type { StepClock } from '../step';
import { inspectTable, type TableInspection, type TableTarget } from './inspect-table';
import { TABLE_MESSAGES, type TableRules } from './messages';
import { nextPhase, type Segment } from './phases';
import { SegmentStep } from './segment-step';
import { summarize } from './summary';

export type TableStore = RetentionStore<TableRules, TableInspection, Segment>;

/**
 * Finds the items of a DynamoDB table that will not expire in time, and repairs their expiry.
 *
 * It deletes nothing itself, and never turns TTL on: that would delete items by values that nobody has looked at.
 * Before each step that makes changes, the caller must see that `inspect` still gives the same `identity`.
 */
export function tableStore(client: DynamoDBClient, target: TableTarget, clock: StepClock): TableStore {
  return {
    messages: TABLE_MESSAGES,
    inspect: () => inspectTable(client, target, clock),
    nextPhase,
    step: (segment, progress, context) => new SegmentStep(client, target.name, segment, progress, context).run(),
    summarize,
  };
}
