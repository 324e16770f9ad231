import type { Edit } from '../../../core/compare';
import { upgradeFix } from '../../../core/create-only';
import { show } from '../../../core/problems';
import type { RetypedFeature } from '../../../core/schema-diff';
import { count, listSome } from '../../../core/words';
import type { Features, OfKind } from './details';
import { failing } from './plan-rule';
import {
  describeDeleted,
  describeEdit,
  describeMismatch,
  describeMissingStore,
  existsOutside,
  howToCopy,
  IMPORT,
  MOVE_GUIDE,
  ONE_AN_HOUR,
  RESTORE_ID,
  showTime,
} from './wording';

type TakenTable = { table: string; usedBy?: { construct: string } | { group: string } };

const blocked = failing('blocked');

/** The changes that make a deployment fail. */
export const BLOCKED_RULES = {
  'create-only-changed': blocked<OfKind<{ edit: Edit }>>(
    "A create-only property, or the type of a table's or an index's key, changes while the name stays.",
    ({ kind, edit }) => ({
      text: `${describeEdit(edit)}. That needs a new ${kind.noun}, which CloudFormation can't create under the same name.`,
      fix:
        upgradeFix(edit) ??
        `Put the old value back. Or move the data to a ${kind.noun} with a new ${kind.nameProps}.${howToCopy(kind)}`,
    }),
  ),
  'feature-removed': blocked<OfKind<Features>>('The app drops a feature.', ({ kind, features }) => ({
    text: `The app drops ${listSome(features)}, but SageMaker can't remove a feature.`,
    fix: `Keep declaring the feature, and stop writing it. Or move the data to a group with a new ${kind.nameProps}.${howToCopy(kind)}`,
  })),
  'feature-retyped': blocked<RetypedFeature>(
    "A feature's declared type differs from its live type.",
    ({ name, declared, live, isResizedVector }) => ({
      text: `The feature ${name} is declared ${declared} but is ${live}, and a feature's type can't change.`,
      fix: isResizedVector
        ? `A group can have only one vector. Declare it as it was, and add a list for the new values, or move to a new group. ${MOVE_GUIDE}`
        : `Declare it ${live} again, and add a feature with a new name for the ${declared} values.`,
    }),
  ),
  'second-vector': blocked<{ name: string; live: string }>(
    'The app adds a vector, but the group has one already, as after a rollback.',
    ({ name, live }) => ({
      text: `The app adds the vector ${name}, but the group already has ${live}, and can have only one.`,
      fix: `Declare ${live} again, and make ${name} a list. Or move to a new group. ${MOVE_GUIDE}`,
    }),
  ),
  'name-taken': blocked<OfKind<{ name: string }>>('A group or table has the new name already.', ({ kind, name }) => ({
    text: `It needs a new ${kind.noun}, but one named ${name} already exists.`,
    fix: `Choose another ${kind.nameProps}.`,
  })),
  'logical-id-changed': blocked<OfKind<{ logicalId?: string }>>(
    'The stack has the resource under another logical id.',
    ({ kind, logicalId = 'of another construct' }) => ({
      text: `The stack has this ${kind.noun} under the logical id ${logicalId}, and would try to create it again.`,
      fix: `Either ${RESTORE_ID}, or move the resource with "cdk refactor".`,
    }),
  ),
  'owned-by-other-stack': blocked<OfKind<{ stackName: string }>>(
    'Another stack has a resource with this name.',
    ({ kind, stackName }) => ({
      text: `A ${kind.noun} with this name belongs to the stack ${stackName}.`,
      fix:
        `Choose another ${kind.nameProps}. To move the ${kind.noun}, deploy that stack with it retained, then without ` +
        'it, and then deploy this stack with --import-existing-resources.',
    }),
  ),
  'import-needs-retain': blocked<OfKind>('The removal policy would delete a resource to import.', ({ kind }) => ({
    text: existsOutside(kind),
    fix: `Give it RemovalPolicy.RETAIN, which an import needs. ${IMPORT}`,
  })),
  'import-mismatch': blocked<OfKind<{ name: string; edit: Edit }>>(
    'A create-only value differs from the resource to import.',
    ({ kind, name, edit }) => ({
      text: describeMismatch(edit),
      fix:
        kind.noun === 'group'
          ? `Declare the live value, which "feature-ttl adopt ${name}" prints. Or choose another ${kind.nameProps}.`
          : `Declare the live keys, or choose another ${kind.nameProps}.`,
    }),
  ),
  'import-adds-features': blocked<Features>('The group to import lacks declared features.', ({ features }) => ({
    text: `An import changes nothing, but the group lacks ${count(features.length, 'feature')}: ${listSome(features)}.`,
    fix: 'Import the group with the features that it has, and add the others in the next deployment.',
  })),
  'deleted-resource-edited': blocked(
    'The deployment updates a resource that was deleted outside the stack.',
    describeDeleted,
  ),
  'group-failed': blocked<{ status: string }>('The group is `CreateFailed` or `DeleteFailed`.', ({ status }) => ({
    text: `The group is ${status}.`,
    fix: 'Delete it with "aws sagemaker delete-feature-group", or choose another name.',
  })),
  'glue-table-taken': blocked<TakenTable>(
    "A new group's `dataCatalog` names a table that exists, or that the app creates twice.",
    (details) => ({
      text: `SageMaker can't create the group, because ${whyTaken(details)}.`,
      fix:
        'Set another offlineStore.dataCatalog.tableName, or leave out dataCatalog to get a generated name. A Glue table ' +
        'stays after its group is deleted.',
    }),
  ),
  'glue-name-invalid': blocked<{ name: string }>('SageMaker refuses a name in `dataCatalog`.', ({ name }) => ({
    text: `SageMaker can't create a Glue table or database named ${show(name)}.`,
    fix: 'In offlineStore.dataCatalog, use lower-case letters, digits and underscores, and do not start with a digit.',
  })),
  'ttl-invalid': blocked<{ problem: string }>('A `TtlDuration` is not valid.', ({ problem }) => ({ text: problem })),
  'ttl-group-missing': blocked(
    'A new or edited `FeatureGroupTtl` has no group, or its group has no online store.',
    describeMissingStore,
  ),
  'table-ttl-attribute-changed': blocked<{ live?: string; declared?: string; staysOn: boolean }>(
    "A table's TTL attribute is renamed or dropped while TTL is on.",
    ({ live, declared, staysOn }) => {
      const turnOff = `Deploy a TableWithTtl with timeToLiveAttribute: ${show(live)} and timeToLiveEnabled: false`;
      if (declared === undefined) {
        return {
          text: `The TTL attribute ${show(live)} is dropped, but DynamoDB needs its name to turn TTL off.`,
          fix: `${turnOff}. You can drop it after that.`,
        };
      }
      return {
        text: `The TTL attribute changes from ${show(live)} to ${show(declared)}, which DynamoDB refuses while TTL is on.`,
        fix: staysOn ? `${turnOff}, wait an hour, and then deploy the new name with TTL on.` : `${turnOff}.`,
      };
    },
  ),
  'table-ttl-too-soon': blocked<{ until?: Date }>("A table's TTL changes twice within an hour.", ({ until }) => ({
    text: `TTL was changed less than an hour ago, and ${ONE_AN_HOUR}.`,
    fix: until ? `Deploy after ${showTime(until)}.` : 'Wait until that hour is over.',
  })),
  'table-type-changed': blocked<{ from: string; to: string }>(
    'A `Table` becomes a `TableV2`, or the reverse.',
    ({ from, to }) => ({
      text: `The type changes from ${from} to ${to}, which CloudFormation refuses.`,
      fix: 'Deploy the table as it was with RemovalPolicy.RETAIN, then without it, and then import it as the new type.',
    }),
  ),
  'index-changed': blocked<{ index: string; edit: Edit }>(
    'A global secondary index gets other keys or another projection.',
    ({ index, edit }) => ({
      text: `In the global secondary index ${index}, ${describeEdit(edit)}. DynamoDB can't change an index's keys or projection.`,
      fix: 'Add an index with a new name, and delete the old one in a later deployment.',
    }),
  ),
  'too-many-index-changes': blocked<{ indexes: readonly string[] }>(
    'One deployment adds or deletes more than one global secondary index.',
    ({ indexes }) => ({
      text: `It adds or deletes ${indexes.length} global secondary indexes (${listSome(indexes)}), but CloudFormation allows one in each update.`,
      fix: 'Add or delete one index in each deployment.',
    }),
  ),
};

function whyTaken({ table, usedBy }: TakenTable): string {
  if (!usedBy) return `the Glue table ${table} already exists`;
  return 'group' in usedBy
    ? `the Glue table ${table} belongs to the group ${usedBy.group}`
    : `${usedBy.construct} also creates the Glue table ${table}`;
}
