import { at, compare, editsOf, type Edit } from '../../../core/compare';
import { TABLE_TYPES } from '../../../core/resource-types';
import { Unknown, unknownsIn } from '../../../core/unknown';
import type { ResourceTraits } from '../catalogue/details';
import { hasGuessedText, mayBeEdited, type Change, type Resource } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { finding, valueUnknown, type PlanFinding } from './findings';
import { holdFindings } from './holds';
import {
  checkImport,
  createOnlyEdit,
  deletedOutsideStack,
  deletionPolicyChange,
  importMismatch,
  replacement,
} from './lifecycle';
import type { CheckResult } from './plan-entry';
import { replicaFindings } from './replicas';
import { attributeTypeEdits, globalIndexFindings } from './table-keys';
import { declaredTableTtl, liveTableTtl, tableTtlFindings, tableTtlJson, TTL_SPECIFICATION } from './table-ttl';

export const TABLES: ResourceTraits = {
  noun: 'table',
  contents: 'items',
  nameProps: 'tableName',
  nameProperty: 'TableName',
  types: TABLE_TYPES,
};

const CREATE_ONLY = ['KeySchema', 'LocalSecondaryIndexes', 'ImportSourceSpecification'];

/** Checks a table's TTL, and whether the table survives the deployment. */
export async function checkTable(
  reader: AccountReader,
  change: Change,
  removedReplicas: readonly Resource[],
): Promise<CheckResult> {
  const { declared, before } = change;
  const ownName = at(declared.properties, 'TableName') as string | Unknown | undefined;
  const nameComparison = before && compare(ownName, at(before.properties, 'TableName'));
  const name = nameComparison === 'same' ? before?.physicalId : ownName;
  if (name instanceof Unknown) return { findings: [valueUnknown('The name', name)] };

  const specifications = [declared, before].map((one) => at(one?.properties, TTL_SPECIFICATION));
  const unknownTtl = unknownsIn(specifications).length > 0 ? [valueUnknown('The TTL', specifications)] : [];
  const found = name === undefined ? undefined : await reader.tableTtl(name);
  const live = found?.state === 'found' ? liveTableTtl(found.ttl) : undefined;
  const result = (...findings: PlanFinding[]): CheckResult => ({
    name,
    liveTtl: live && tableTtlJson(live),
    declaredTtl: unknownTtl.length > 0 ? undefined : tableTtlJson(declaredTableTtl(declared)),
    findings,
  });
  if (found?.state === 'throttled') return result(finding('table-throttled', {}));
  if (found?.state === 'busy')
    return result(finding('resource-busy', { noun: 'table', state: 'being created or deleted' }));
  const exists = name !== undefined && live !== undefined;
  const ofTtl = exists && unknownTtl.length === 0 ? await tableTtlFindings(reader, name, change, live) : unknownTtl;
  const ttlFindings = [...ofTtl, ...(exists ? await holdFindings(change, ofTtl, () => reader.tableHold(name)) : [])];

  if (!before) {
    if (!exists) return result(finding('resource-created', { kind: TABLES }), ...unknownTtl);
    const imported = await checkImport(reader, TABLES, declared, name);
    const mismatches = (await liveKeyEdits(reader, name, declared)).map((edit) => importMismatch(TABLES, name, edit));
    return { ...result(imported, ...mismatches, ...ttlFindings), needsImport: imported.rule === 'needs-import' };
  }
  if (before.type !== declared.type)
    return result(finding('table-type-changed', { from: before.type, to: declared.type }));
  if (name !== before.physicalId || nameComparison === 'different') {
    if (exists) return result(finding('name-taken', { kind: TABLES, name }));
    const rename = { path: TABLES.nameProperty, before: before.physicalId, after: name, isCertain: true };
    return result(replacement(TABLES, rename, declared, before));
  }

  const edits = [
    ...editsOf(CREATE_ONLY, before.properties, declared.properties),
    ...attributeTypeEdits(before.properties, declared.properties),
  ];
  if (exists && edits.length === 0 && hasGuessedText(before, at(before.properties, 'KeySchema'))) {
    edits.push(...(await liveKeyEdits(reader, name, declared)));
  }
  const replacing = edits.find(({ isCertain }) => isCertain);
  if (replacing && ownName === undefined) return result(replacement(TABLES, replacing, declared, before));
  if (!exists) return result(deletedOutsideStack(TABLES, mayBeEdited(change)));
  return result(
    ...edits.map((edit) => createOnlyEdit(TABLES, edit)),
    ...globalIndexFindings(before.properties, declared.properties),
    ...ttlFindings,
    ...replicaFindings(change, removedReplicas),
    ...otherChanges(declared, before),
    ...deletionPolicyChange(TABLES, declared, before),
  );
}

async function liveKeyEdits(reader: AccountReader, name: string, { properties }: Resource): Promise<Edit[]> {
  const table = await reader.table(name);
  return [...editsOf(['KeySchema'], table, properties), ...attributeTypeEdits(table, properties)];
}

function otherChanges(declared: Resource, before: Resource): PlanFinding[] {
  const properties = Object.keys({ ...(before.properties as object), ...(declared.properties as object) }).filter(
    (key) =>
      ![TTL_SPECIFICATION, 'TableName', ...CREATE_ONLY].includes(key) &&
      compare(at(before.properties, key), at(declared.properties, key)) !== 'same',
  );
  return properties.length === 0 ? [] : [finding('other-properties-changed', { properties })];
}
