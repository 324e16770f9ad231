import { count, listSome } from '../../../core/words';
import type { Features, OfKind } from './details';
import { passing } from './plan-rule';
import { existsOutside, IMPORT, showValue } from './wording';

const inPlace = passing('in-place', 'none');
const create = passing('create', 'none');

/** The changes that pass, and leave each TTL and limit as it is. */
export const ROUTINE_RULES = {
  'features-added': inPlace<Features & { areLive: boolean; areCollections?: boolean }>(
    'The app adds features.',
    ({ features, areLive, areCollections }) => ({
      text: areLive
        ? `The template adds features that the group already has: ${listSome(features)}.`
        : `It adds ${count(features.length, areCollections ? 'collection feature' : 'feature')}: ${listSome(features)}.`,
      fix: areCollections
        ? "AWS doesn't document that an existing group takes them. If it refuses, the deployment rolls back."
        : undefined,
    }),
  ),
  'feature-metadata-changed': inPlace("The features' descriptions or parameters change.", () => ({
    text: "Its features' descriptions or parameters change.",
  })),
  'tags-changed': inPlace("A group's tags change.", () => ({ text: 'Its tags change.' })),
  'throughput-changed': inPlace<{ from: string; to: string }>("A group's throughput changes.", ({ from, to }) => ({
    text: `The throughput changes from ${from} to ${to}.`,
    fix: 'AWS allows one switch to on-demand in 24 hours, including a rollback, and only a few decreases in a day.',
  })),
  // No plan sees a stack being deleted, so this is the last chance to stop what that would delete.
  'deletion-policy-changed': passing('in-place', 'deletes-sooner')<OfKind<{ from: unknown; to: unknown }>>(
    'The `DeletionPolicy` changes.',
    ({ kind, from, to }) => ({
      text:
        `The DeletionPolicy changes from ${showValue(from)} to ${showValue(to)}.` +
        (to === 'Delete' ? ` After that, its ${kind.contents} are deleted if it leaves the stack.` : ''),
    }),
  ),
  'other-properties-changed': inPlace<{ properties: readonly string[] }>(
    'Other properties of a table change, which `cdk diff` shows.',
    ({ properties }) => ({
      text: `These properties may also change, and this plan doesn't check them fully: ${listSome(properties)}.`,
      fix: '"cdk diff" shows them.',
    }),
  ),
  'resource-created': create<OfKind>('The group or table is new.', ({ kind }) => ({
    text: `The ${kind.noun} is new.`,
  })),
  'glue-table-not-checked': create<{ table: string }>(
    "Glue could not be asked about a new group's table, or its name is known only at deployment.",
    ({ table }) => ({
      text: `The Glue table ${table} was not checked. If it already exists, the group fails to be created.`,
      fix: 'To have it checked, allow glue:GetTable, and write the database and table names in the app.',
    }),
  ),
  'needs-import': passing('unchanged', 'none')<OfKind<{ isRetainedOnRollback: boolean }>>(
    'The group or table exists outside any stack, so a plain `cdk deploy` fails.',
    ({ kind, isRetainedOnRollback }) => ({
      text: existsOutside(kind),
      fix: isRetainedOnRollback
        ? IMPORT
        : `Give it RemovalPolicy.RETAIN first: AWS doesn't document that its current policy keeps it if the import rolls back. ${IMPORT}`,
    }),
  ),
  'ttl-unmanaged': passing('unchanged', 'keeps-longer')(
    'A `FeatureGroupTtl` is removed or moves to another group, and the group keeps its TTL.',
    () => ({ text: 'The app no longer manages its TTL. The group keeps the one that it has.' }),
  ),
};
