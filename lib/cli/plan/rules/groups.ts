import { at } from '../../../core/compare';
import { defaultTtlOf, hasOnlineStore, readinessOf } from '../../../core/group-state';
import { FEATURE_GROUP_TYPE } from '../../../core/resource-types';
import { Ttl } from '../../../core/ttl';
import type { DescribedGroup } from '../../../stores/online/describe-group';
import { ttlJson } from '../../outcome';
import type { ResourceTraits } from '../catalogue/details';
import { MOVE_GUIDE } from '../catalogue/wording';
import { referenceTo } from '../evaluate/references';
import { isEdited, mayBeEdited, type Change } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { finding, valueUnknown, worstVerdict, type PlanFinding } from './findings';
import { namedGlueTable, type GlueTables } from './glue-tables';
import { featureFindings } from './group-features';
import { metadataFindings } from './group-metadata';
import { createOnlyFindings, guessedTagFindings, storageTypeFindings, throughputFindings } from './group-settings';
import { readTtl, ttlFindings } from './group-ttl';
import { holdFindings } from './holds';
import { checkImport, deletedOutsideStack, deletionPolicyChange, replacement } from './lifecycle';
import type { CheckResult } from './plan-entry';

export const GROUPS: ResourceTraits = {
  noun: 'group',
  contents: 'records',
  nameProps: 'featureGroupName',
  nameProperty: 'FeatureGroupName',
  types: [FEATURE_GROUP_TYPE],
  copyGuide: MOVE_GUIDE,
};

const GROUPS_WITH_GLUE_TABLE: ResourceTraits = { ...GROUPS, nameProps: 'featureGroupName and dataCatalog.tableName' };

/** Checks a group that the app declares. `ttlResource` is its `Custom::FeatureGroupTtl`, if it has one. */
export async function checkGroup(
  reader: AccountReader,
  change: Change,
  ttlResource: Change | undefined,
  glueTables: GlueTables,
): Promise<CheckResult> {
  const { declared, before } = change;
  const name = referenceTo(declared, before);
  if (typeof name !== 'string') return { findings: [valueUnknown('The name', name)] };
  const kind = namedGlueTable(declared.properties) ? GROUPS_WITH_GLUE_TABLE : GROUPS;
  const group = await reader.group(name);
  const ttl = checkTtl(group, ttlResource ?? change, ttlResource !== undefined);
  const result = (...findings: PlanFinding[]): CheckResult => ({ name, ...ttl, findings });
  const creationFindings = async (): Promise<PlanFinding[]> => [
    ...ttl.findings,
    ...(await caseConflict(reader, name)),
    ...(await glueTables.check(reader, declared, before)),
  ];

  if (before && before.physicalId !== name) {
    if (group) return result(finding('name-taken', { kind: GROUPS, name }));
    const rename = { path: kind.nameProperty, before: before.physicalId, after: name, isCertain: true };
    return result(replacement(kind, rename, declared, before), ...(await creationFindings()));
  }
  if (!group && before) return result(deletedOutsideStack(kind, [change, ttlResource ?? change].some(mayBeEdited)));
  if (!group) return result(finding('resource-created', { kind }), ...(await creationFindings()));
  const notReady = readinessFinding(group);
  if (notReady) return result(notReady);

  const imported = before ? [] : [await checkImport(reader, kind, declared, name)];
  const findings = [
    ...imported,
    ...createOnlyFindings(kind, change, group),
    ...(await guessedTagFindings(reader, kind, change, ttlResource?.before, group)),
    ...featureFindings(kind, change, ttlResource, group),
    ...(ttlResource ? storageTypeFindings(ttlResource, group) : []),
    ...ttl.findings,
    ...(await holdFindings(ttlResource ?? change, ttl.findings, () => reader.groupHold(group))),
    ...throughputFindings(change, group),
    ...(before ? deletionPolicyChange(kind, declared, before) : []),
  ];
  // A removed feature or a renamed construct also changes the metadata, which would only distract from the real problem.
  if (ttlResource && worstVerdict(findings) !== 'blocked')
    findings.push(...(await metadataFindings(reader, ttlResource, group)));
  return { ...result(...findings), needsImport: imported[0]?.rule === 'needs-import' };
}

/** Checks a `Custom::FeatureGroupTtl` for a group that the app doesn't declare. */
export async function checkTtlResource(reader: AccountReader, ttlResource: Change): Promise<CheckResult> {
  const name = at(ttlResource.declared.properties, 'FeatureGroupName');
  if (typeof name !== 'string') return { findings: [valueUnknown("The group's name", name)] };
  const group = await reader.group(name);
  const ttl = checkTtl(group, ttlResource, true);
  if (!group || !hasOnlineStore(group)) {
    const rule = mayBeEdited(ttlResource) ? 'ttl-group-missing' : 'ttl-group-deleted';
    return { name, ...ttl, findings: [finding(rule, { missing: group ? 'online store' : 'group' })] };
  }
  const notReady = readinessFinding(group);
  if (notReady) return { name, ...ttl, findings: [notReady] };
  const ofHolds = await holdFindings(ttlResource, ttl.findings, () => reader.groupHold(group));
  return { name, ...ttl, findings: [...ttl.findings, ...ofHolds] };
}

/** Checks the TTL that `source` declares. That is the custom resource if there is one, and otherwise the group. */
function checkTtl(group: DescribedGroup | undefined, source: Change, isCustomResource: boolean): CheckResult {
  const path = isCustomResource ? 'TtlDuration' : 'OnlineStoreConfig.TtlDuration';
  const liveTtl = group && ttlJson(defaultTtlOf(group));
  const declared = readTtl(at(source.declared.properties, path));
  if (!(declared instanceof Ttl)) return { liveTtl, findings: [declared] };

  const isSameGroup = source.before && at(source.before.properties, 'FeatureGroupName') === group?.FeatureGroupName;
  const before = isSameGroup ? readTtl(at(source.before?.properties, path)) : undefined;
  const deployed = before instanceof Ttl ? before : undefined;
  // Where the deployed TTL can't be read, such as from a NoEcho parameter, assume that the declared one is new.
  const mayBeNew = !deployed && mayBeEdited(source);
  const handlerRuns = isCustomResource && (isEdited(source) || mayBeNew);
  const findings = group ? ttlFindings({ declared, deployed, handlerRuns }, group) : [];
  return { liveTtl, declaredTtl: ttlJson(declared), findings };
}

async function caseConflict(reader: AccountReader, name: string): Promise<PlanFinding[]> {
  const other = (await reader.groupNames()).find((one) => one.toLowerCase() === name.toLowerCase());
  return other === undefined ? [] : [finding('name-differs-in-case', { other })];
}

function readinessFinding(group: DescribedGroup): PlanFinding | undefined {
  const readiness = readinessOf(group);
  const status = String(group.FeatureGroupStatus);
  if (readiness === 'ready') return undefined;
  if (status.endsWith('Failed')) return finding('group-failed', { status });
  return finding('resource-busy', { noun: 'group', state: readiness === 'updating' ? 'being updated' : status });
}
