import type { CfnResource } from 'aws-cdk-lib';
import { isIntrinsic, tryRender } from '../cdk/rendered';
import { isToken } from '../cdk/tokens';
import { unlessAcknowledged } from '../cdk/warn';
import { show } from '../core/problems';
import { soundsLikePastTime } from '../core/table-ttl';
import { isTtlOff, type TableTemplate } from './table-template';

const IS_CHECKED = Symbol.for('cdk-feature-store-ttl.ttlAttributeIsChecked');
const UNSEEN_CHARACTERS = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;

/** Makes synthesis fail if the name of a table's TTL attribute is probably a mistake. A table is checked only once. */
export function checkTtlAttribute(resource: CfnResource): void {
  if (IS_CHECKED in resource) return;
  Object.assign(resource, { [IS_CHECKED]: true });
  // Only the final name decides. This first look lets an acknowledgement on the app count in older CDKs.
  const declared = (resource as { timeToLiveSpecification?: { attributeName?: unknown; enabled?: unknown } })
    .timeToLiveSpecification;
  if (declared?.enabled !== false) nameProblems(resource, declared?.attributeName);
  resource.node.addValidation({ validate: () => finalNameProblems(resource) });
}

/** The same check, for a validation to call. It finds nothing in a table that `checkTtlAttribute` already covers. */
export function uncheckedTtlAttributeProblems(resource: CfnResource): string[] {
  return IS_CHECKED in resource ? [] : finalNameProblems(resource);
}

function finalNameProblems(resource: CfnResource): string[] {
  const template = tryRender<TableTemplate>(resource)?.Properties ?? {};
  return isTtlOff(template) ? [] : nameProblems(resource, template.TimeToLiveSpecification?.AttributeName);
}

function nameProblems(resource: CfnResource, name: unknown): string[] {
  if (typeof name !== 'string' || isToken(name) || isIntrinsic(name)) return [];
  const { scope } = resource.node;
  const table = scope?.node.defaultChild === resource ? scope : resource;
  const trimmed = name.replace(UNSEEN_CHARACTERS, '');
  return [
    ...(soundsLikePastTime(name)
      ? unlessAcknowledged(
          table,
          'ttlAttributeLooksPast',
          `timeToLiveAttribute ${show(name)} sounds like a time in the past. DynamoDB reads it as the moment to delete ` +
            'the item, so every item would expire at once. Keep the expiry in its own attribute, such as "expires_at".',
        )
      : []),
    ...(name === trimmed
      ? []
      : unlessAcknowledged(
          table,
          'ttlAttributeHasSpaces',
          `timeToLiveAttribute ${show(name)} starts or ends with a space or an invisible character, so items that ` +
            `have ${show(trimmed)} would never expire. Remove that character.`,
        )),
  ];
}
