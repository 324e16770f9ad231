import { show } from '../../core/problems';
import type { Template } from '../../core/template';
import { readDeclared, unknownValueProblems, type Declared } from '../../testing/template-groups';
import { pseudoParameters } from '../../testing/template-names';
import { readAssembly } from '../plan/load/assembly';
import { selectStacks } from '../plan/load/select-stacks';
import { StackNames } from './stack-names';

/** The feature groups and TTLs of a synthesized app. */
export interface App {
  readonly declared: Declared;
  readonly groups: readonly { readonly name: string; readonly stack: string; readonly logicalId: string }[];
  /** What was not loaded, and why. */
  readonly notes: readonly string[];
}

/** Reads the stacks in `wanted`, or all, with their nested stacks. The other stacks still supply their exports. */
export function readApp(
  folder: string,
  wanted: readonly string[] | undefined,
  values: ReadonlyMap<string, string>,
  fallback: { region: string; account: string },
): App {
  const roots: StackNames[] = [];
  for (const stack of readAssembly(folder)) {
    const { region, account } = stack.environment;
    const pseudo = pseudoParameters({
      region: region.startsWith('unknown-') ? fallback.region : region,
      account: account.startsWith('unknown-') ? fallback.account : account,
    });
    const given = new Map([...pseudo, ['AWS::StackName', stack.stackName], ...values]);
    roots.push(new StackNames(stack.hierarchicalId, stack.template as Template, given, { stack, roots, values }));
  }
  const paths = selectStacks(readAssembly(folder), wanted).map(({ hierarchicalId }) => hierarchicalId);
  const app = collect(roots.filter(({ path }) => paths.includes(path)).flatMap((root) => root.withNested()));
  const templates = JSON.stringify(roots.flatMap((root) => root.withNested().map(({ template }) => template)));
  const unused = [...values.keys()].find((name) => !templates.includes(JSON.stringify(name)));
  if (unused === undefined) return app;
  throw new Error(`The app has no parameter or import named ${show(unused)}. Check the name after --parameters.`);
}

function collect(stacks: readonly StackNames[]): App {
  const declared: Declared = { groups: new Map(), ttls: new Map(), problems: [] };
  const groups: App['groups'][number][] = [];
  const notes = stacks.flatMap((stack) => stack.notes);
  for (const stack of stacks) {
    const { groups: requests, ttls, problems } = readDeclared(stack);
    if (requests.size + ttls.size > 0) problems.push(...unknownValueProblems(stack.isDeployed));
    declared.problems.push(...problems.map((problem) => `${stack.path}: ${problem}`));
    for (const [logicalId, request] of requests) {
      const name = request.FeatureGroupName ?? '';
      const other = groups.find((group) => group.name === name && group.stack !== stack.path);
      if (other) declared.problems.push(`${other.stack} and ${stack.path} both have ${name}. Choose one with --stack.`);
      declared.groups.set(`${stack.path}/${logicalId}`, request);
      groups.push({ name, stack: stack.path, logicalId });
    }
    for (const [logicalId, ttl] of ttls) declared.ttls.set(`${stack.path}/${logicalId}`, ttl);
  }
  for (const [id, { FeatureGroupName }] of declared.ttls) {
    if (groups.some(({ name }) => name === FeatureGroupName)) continue;
    declared.ttls.delete(id);
    notes.push(`${id} is not loaded: it sets the TTL of ${FeatureGroupName}, which no loaded stack creates.`);
  }
  if (groups.length === 0) notes.push('No loaded stack has a feature group, so the store starts empty.');
  return { declared, groups, notes };
}
