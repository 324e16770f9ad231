import { at, compare } from '../../../core/compare';
import { isTrue } from '../../../core/group-state';
import { unknownsIn } from '../../../core/unknown';
import { retains, type Change, type Resource } from '../evaluate/resource';
import { finding, valueUnknown, type PlanFinding } from './findings';

/** Each replica of a classic `Table` is one of these. A `TableV2` lists its replicas itself. */
export const REPLICA_TYPE = 'Custom::DynamoDBReplica';

/** The replicas that the deployment deletes. `removed` are the resources of `REPLICA_TYPE` that leave their stacks. */
export function replicaFindings({ declared, before }: Change, removed: readonly Resource[]): PlanFinding[] {
  if (!before) return [];
  const [after, listed] = [regionsOf(declared), regionsOf(before)];
  const isKept = (region: unknown): boolean => after.some((other) => compare(region, other) === 'same');
  const dropped = listed.filter((region) => !isKept(region));
  if (dropped.length > 0 && unknownsIn([after, dropped]).length > 0) {
    return [valueUnknown('The list of replicas', [after, dropped])];
  }
  const deleted = removed
    .filter(({ stack, properties }) => stack === before.stack && at(properties, 'TableName') === before.physicalId)
    .filter(
      ({ deletionPolicy, properties }) => !retains(deletionPolicy) && !isTrue(at(properties, 'SkipReplicaDeletion')),
    )
    .map(({ properties }) => at(properties, 'Region'));
  return [...dropped, ...deleted].map((region) => finding('replica-removed', { region }));
}

function regionsOf({ properties }: Resource): unknown[] {
  return [at(properties, 'Replicas') ?? []].flat().map((replica) => at(replica, 'Region'));
}
