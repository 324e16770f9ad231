import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { withRetries } from '../../../engine/retries';
import type { Work } from '../../../engine/work';
import { inspectTable, recheckTable, type TableSpec } from '../../../stores/table/inspect';
import type { Journals } from '../journal';
import { nextPhase, type TableProgress } from './phases';
import { SegmentStep } from './segment-step';
import { summarize } from './summary';

/**
 * Finds the items of a DynamoDB table that will not expire in time, and repairs their expiry.
 *
 * It deletes nothing itself, and never turns TTL on: that would delete items by values that nobody has looked at.
 */
export function tableRetention(client: DynamoDBClient, target: TableSpec, journals?: Journals): Work<TableProgress> {
  return {
    inspect: (policy) => inspectTable(withRetries(client, policy), target),
    recheck: (policy) => recheckTable(withRetries(client, policy), target),
    nextPhase,
    step: (segment, progress, context) =>
      new SegmentStep(client, target.name, segment, progress, context, journals).run(),
    summarize,
  };
}
