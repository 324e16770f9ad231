import { isObject } from '../../core/problems';
import { EXEMPTION_METADATA, FEATURE_GROUP_TYPE, TABLE_TYPES, TTL_RESOURCE_TYPE } from '../../core/resource-types';
import type { Template } from '../../core/template';
import type { Exemption } from '../../hosts/audit/audit';
import type { ResourceKind } from '../../stores/inventory';
import { readAssembly, readNestedTemplate, type StackArtifact } from '../plan/load/assembly';

/** A group or table below a construct that `TtlPolicy.exempt()` was called on. */
export interface ExemptResource {
  readonly exemption: Exemption;
  readonly kind: ResourceKind;
  readonly stack: Pick<StackArtifact, 'stackName' | 'environment'>;
  /** The logical ids of the nested stacks that lead to it, and then its own. */
  readonly logicalIds: readonly string[];
  /** Its name, if the template has it as plain text. */
  readonly name?: string;
  readonly isConditional: boolean;
  /** For a `FeatureGroupTtl`, whose physical id is not the name of its group. */
  readonly isTtlOnly: boolean;
}

export interface AppExemptions {
  readonly declared: readonly Exemption[];
  readonly resources: readonly ExemptResource[];
}

const LOGICAL_ID = 'aws:cdk:logicalId';
/** The path of the resource that deploys the nested stack `PARENT/ID`. */
const NESTED_STACK_RESOURCE = /^(.*\/[^/]+)\.NestedStack\/[^/]+\.NestedStackResource$/;

/** The exemptions in a synthesized app, including those in its stages and nested stacks. */
export function readExemptions(folder: string): AppExemptions {
  const stacks = readAssembly(folder).map(exemptionsIn);
  return {
    declared: stacks.flatMap(({ declared }) => declared),
    resources: stacks.flatMap(({ resources }) => resources),
  };
}

function exemptionsIn(stack: StackArtifact): AppExemptions {
  const entriesOf = (type: string): [path: string, data: string][] =>
    stack
      .findMetadataByType(type)
      .flatMap(({ path, data }) => (typeof data === 'string' ? [[path.slice(1), data]] : []));
  const exemptions = new Map(entriesOf(EXEMPTION_METADATA).map(([path, reason]) => [path, { path, reason }]));
  if (exemptions.size === 0) return { declared: [], resources: [] };
  const logicalIds = entriesOf(LOGICAL_ID);

  // A logical id is unique only in its own template, so each path is looked up in the nearest nested stack above it.
  const root = { template: stack.template as Template | undefined, chain: [] as string[] };
  const nested = new Map<string, typeof root>();
  for (const [path, id] of logicalIds.toSorted(([one], [other]) => one.length - other.length)) {
    const nestedPath = NESTED_STACK_RESOURCE.exec(path)?.[1];
    const { template, chain } = nearest(nested, path) ?? root;
    const resource = template?.Resources?.[id];
    if (nestedPath)
      nested.set(nestedPath, { template: resource && readNestedTemplate(stack, resource), chain: [...chain, id] });
  }

  const resources = logicalIds.flatMap(([path, id]): ExemptResource[] => {
    const exemption = nearest(exemptions, path);
    const { template, chain } = nearest(nested, path) ?? root;
    const found = exemption && template && resourceIn(template, id);
    return found ? [{ ...found, exemption, stack, logicalIds: [...chain, found.logicalId] }] : [];
  });
  return { declared: [...exemptions.values()], resources };
}

function resourceIn(
  template: Template,
  logicalId: string,
): (Pick<ExemptResource, 'kind' | 'name' | 'isConditional' | 'isTtlOnly'> & { logicalId: string }) | undefined {
  const { Type = '', Properties = {}, Condition } = { ...template.Resources?.[logicalId] };
  const isTable = TABLE_TYPES.includes(Type);
  const isTtlOnly = Type === TTL_RESOURCE_TYPE;
  if (!isTable && !isTtlOnly && Type !== FEATURE_GROUP_TYPE) return undefined;
  const name = isTable ? Properties.TableName : Properties.FeatureGroupName;
  const referenced = isTtlOnly && isObject(name) ? String(name.Ref) : '';
  if (template.Resources?.[referenced]?.Type === FEATURE_GROUP_TYPE) return resourceIn(template, referenced);
  return {
    logicalId,
    kind: isTable ? 'table' : 'group',
    // A dynamic reference is text in the template, but is not the name.
    name: typeof name === 'string' && !name.includes('{{') ? name : undefined,
    isConditional: Condition !== undefined,
    isTtlOnly,
  };
}

/** The value of `path`, or else of the closest construct above it that has one. */
function nearest<Value>(byPath: ReadonlyMap<string, Value>, path: string): Value | undefined {
  return byPath.get(path) ?? (path.includes('/') ? nearest(byPath, path.slice(0, path.lastIndexOf('/'))) : undefined);
}
