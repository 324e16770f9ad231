import type { CfnResource } from 'aws-cdk-lib';
import { isIntrinsic, tryRender } from '../cdk/rendered';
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
  resource.node.addValidation({ validate: () => nameProblems(resource) });
}

/** The same check, for a validation to call. It finds nothing in a table that `checkTtlAttribute` already covers. */
export function uncheckedTtlAttributeProblems(resource: CfnResource): string[] {
  return IS_CHECKED in resource ? [] : nameProblems(resource);
}

function nameProblems(resource: CfnResource): string[] {
  const template = tryRender<TableTemplate>(resource)?.Properties ?? {};
  const name = template.TimeToLiveSpecification?.AttributeName;
  if (isTtlOff(template) || typeof name !== 'string' || isIntrinsic(name)) return [];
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
