import { NESTED_STACK_TYPE, type ResourceDefinition, type Template } from '../../../core/template';
import { CONTROL_PLANE_CONCURRENCY, mapConcurrently } from '../../../engine/concurrency';
import { readNestedTemplate, type StackArtifact } from './assembly';
import type { DeployedStack } from './deployed';
import type { Environment } from './environments';

/** One stack, as synthesized and as deployed. A new stack has no `deployed`, and a removed nested one no `template`. */
export interface StackPair {
  readonly path: string;
  /** Undefined for a nested stack that isn't deployed yet. */
  readonly name?: string;
  readonly environment: Environment;
  readonly template?: Template;
  readonly deployed?: DeployedStack;
  /** The parameters that the deployment passes. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly parent?: { readonly stack: StackPair; readonly logicalId: string };
  /** Whether the app declares the stack, but its template is kept elsewhere. */
  readonly isTemplateMissing: boolean;
}

/** Everything that the templates can refer to. */
export interface Stacks {
  readonly all: readonly StackPair[];
  readonly liveExports: ReadonlyMap<Environment, ReadonlyMap<string, string>>;
}

/** Pairs each of the app's stacks, nested ones too, with what is deployed. */
export async function loadStacks(
  environments: ReadonlyMap<StackArtifact, Environment>,
  parametersFor: (stack: StackArtifact) => Record<string, string>,
): Promise<Stacks> {
  const trees = await mapConcurrently(environments, CONTROL_PLANE_CONCURRENCY, async ([artifact, environment]) =>
    withNested(artifact, {
      path: artifact.hierarchicalId,
      name: artifact.stackName,
      environment,
      template: artifact.template as Template,
      deployed: await environment.reader?.stack(artifact.stackName, artifact.template as Template),
      parameters: parametersFor(artifact),
      isTemplateMissing: false,
    }),
  );
  const all = trees.flat();
  const liveExports = new Map<Environment, Map<string, string>>();
  for (const { environment, template, deployed } of all) {
    const imports = JSON.stringify([template, deployed?.template]).includes('"Fn::ImportValue"');
    if (imports && environment.reader && !liveExports.has(environment))
      liveExports.set(environment, await environment.reader.exports());
  }
  return { all, liveExports };
}

async function withNested(root: StackArtifact, stack: StackPair): Promise<StackPair[]> {
  const { environment } = stack;
  const [declared, before] = [nestedIn(stack.template), nestedIn(stack.deployed?.template)];
  const all = [stack];
  for (const logicalId of new Set([...declared.keys(), ...before.keys()])) {
    const definition = declared.get(logicalId);
    const template = definition && readNestedTemplate(root, definition);
    const id = before.has(logicalId) ? stack.deployed?.resources.get(logicalId)?.physicalId : undefined;
    const deployed = id === undefined ? undefined : await environment.reader?.stack(id, template);
    const nested: StackPair = {
      path: `${stack.path}/${logicalId.replace(/NestedStack.*NestedStackResource[0-9A-F]{8}$/, '')}`,
      name: deployed?.name,
      environment,
      template,
      deployed,
      parameters: {},
      parent: { stack, logicalId },
      isTemplateMissing: definition !== undefined && template === undefined,
    };
    all.push(...(nested.isTemplateMissing ? [nested] : await withNested(root, nested)));
  }
  return all;
}

function nestedIn(template: Template | undefined): Map<string, ResourceDefinition> {
  return new Map(Object.entries(template?.Resources ?? {}).filter(([, { Type }]) => Type === NESTED_STACK_TYPE));
}
