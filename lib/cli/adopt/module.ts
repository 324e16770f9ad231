import { defaultTtlOf, hasOnlineStore } from '../../core/group-state';
import type { DescribedGroup } from '../../stores/online/describe-group';
import type { Owner } from '../owner';
import { GroupCode, schemaOf } from './group-code';
import type { Obstacle } from './obstacles';
import type { ModuleWriter } from './source';

/** What the module has for a group: all of it, its TTL, only a reference to it, only its schema, or nothing. */
export type Form = 'whole' | 'ttl' | 'reference' | 'schema' | 'none';

export interface Adoption {
  readonly group: DescribedGroup;
  readonly form: Form;
  /** Why the form is not the one that the user asked for. */
  readonly obstacles: readonly Obstacle[];
  readonly exportsSchema: boolean;
  readonly tags: ReadonlyMap<string, string>;
  readonly owner?: Owner;
}

export interface WrittenGroup extends Adoption {
  readonly functionName?: string;
  readonly schemaName?: string;
  readonly notes: readonly string[];
}

export interface Module {
  readonly code: string;
  readonly groups: readonly WrittenGroup[];
  /** The function that adds every group. */
  readonly entry?: string;
}

/** In a fleet's module, each group's findings and notes are a comment above its function. */
export function writeModule(writer: ModuleWriter, adoptions: readonly Adoption[], isFleet: boolean): Module {
  const groupNames = new Set(adoptions.map(({ group }) => group.FeatureGroupName));
  const fleetName = writer.functionName(['feature', 'groups']);
  const taken = new Set(isFleet ? [fleetName] : []);
  const definitions: string[] = [];
  const calls = new Map<string, string>();

  const groups = adoptions.map((adoption): WrittenGroup => {
    const { group, form, obstacles, exportsSchema, tags } = adoption;
    const { functionName, schemaName } = claimNames(writer, group.FeatureGroupName, taken);
    if (exportsSchema) definitions.push(writer.schema(schemaName, schemaOf(group)));
    const written = { ...adoption, schemaName: exportsSchema ? schemaName : undefined };
    if (form === 'schema' || form === 'none') return { ...written, notes: [] };

    const code = new GroupCode(group, groupNames);
    const definition = writer.function(
      form === 'whole'
        ? { name: functionName, statements: code.declaration(schemaName, tags), returnType: 'FeatureGroupWithTtl' }
        : { name: functionName, statements: code.reference(), returnType: 'IFeatureGroup' },
    );
    const remarks = isFleet ? [...obstacles.map(({ text }) => text), ...code.notes] : [];
    definitions.push([...remarks.map((text) => writer.comment(text)), definition].join('\n'));
    calls.set(group.FeatureGroupName, functionName);
    return { ...written, functionName, notes: code.notes };
  });

  if (isFleet && calls.size > 0) definitions.push(writer.fleetFunction(fleetName, calls));
  const entry = isFleet && calls.size > 0 ? fleetName : groups[0]?.functionName;
  return { code: writer.module(definitions), groups, entry };
}

export function lacksTtl({ group }: Adoption): boolean {
  return hasOnlineStore(group) && defaultTtlOf(group).isNone;
}

/** `user-clicks` and `user_clicks` give the same identifiers, so the later one gets a number. */
function claimNames(
  writer: ModuleWriter,
  name: string,
  taken: Set<string>,
): Record<'functionName' | 'schemaName', string> {
  const parts = name.match(/[a-z0-9]+/gi) ?? [];
  for (let number = 1; ; number++) {
    const words = number === 1 ? parts : [...parts, String(number)];
    const functionName = writer.functionName(words);
    const schemaName = writer.schemaName(/^\d/.test(name) ? ['group', ...words] : words);
    if (taken.has(functionName) || taken.has(schemaName)) continue;
    taken.add(functionName).add(schemaName);
    return { functionName, schemaName };
  }
}
