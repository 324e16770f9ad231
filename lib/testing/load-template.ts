import type { CreateFeatureGroupRequest } from '@aws-sdk/client-sagemaker';
import { createOnlyDifferences, createOnlyEdits, upgradeFix } from '../core/create-only';
import { fromDefinition, toDefinition, type FeatureDefinition } from '../core/feature-definition';
import { defaultTtlOf, hasOnlineStore } from '../core/group-state';
import { refuseProblems, show } from '../core/problems';
import { diffFeatures } from '../core/schema-diff';
import type { Template } from '../core/template';
import { lifetimeOf, type Ttl } from '../core/ttl';
import { fromTtlDuration } from '../core/ttl-duration';
import type { LocalGroup } from './local-group';
import type { LoadedTemplate } from './options';
import { definitionProblems } from './request-rules';
import type { FeatureStoreService } from './service';
import { readDeclared, type Declared } from './template-groups';
import { pseudoParameters, TemplateNames } from './template-names';

const SUBJECT = 'loadTemplate()';

/** Leaves the store as a finished deployment of `source` would. */
export function loadTemplate(
  service: FeatureStoreService,
  source: object,
  values: Readonly<Record<string, string | number>>,
): LoadedTemplate {
  const given = new Map<string, unknown>([...pseudoParameters(service), ...Object.entries(values)]);
  const declared = readDeclared(new TemplateNames(asTemplate(source), given));
  const { groups, ttls, problems } = declared;
  if (problems.length + groups.size + ttls.size === 0) {
    problems.push("the template has no feature group. If it is in a nested stack, pass that stack's template.");
  }
  deployDeclared(SUBJECT, service, declared);
  const names = new Map([...groups].map(([id, { FeatureGroupName = '' }]) => [id, FeatureGroupName]));
  return { featureGroupName: (path) => nameAt(path, names) };
}

/** Creates or updates the groups, and sets the TTLs. If anything has a problem, it throws and changes nothing. */
export function deployDeclared(subject: string, service: FeatureStoreService, declared: Declared): void {
  const { controlPlane, clock } = service;
  refuseProblems(subject, declared.problems);
  refuseProblems(subject, deploymentProblems(service, declared));
  const now = clock.now().getTime();
  for (const request of declared.groups.values()) {
    const group = controlPlane.find(request.FeatureGroupName) ?? controlPlane.add(request);
    group.declared = request;
    group.throughput = request.ThroughputConfig ?? group.throughput;
    deploy(group, defaultTtlOf(request), request.FeatureDefinitions, now);
  }
  for (const {
    FeatureGroupName,
    TtlDuration,
    CollectionFeatures,
    StorageType: storageType,
  } of declared.ttls.values()) {
    const group = controlPlane.get(FeatureGroupName);
    deploy(group, fromTtlDuration(TtlDuration), CollectionFeatures?.map(fromDefinition).map(toDefinition), now);
    if (storageType && storageType !== group.storageType) group.updateAtOnce({ storageType }, now);
  }
}

function deploy(group: LocalGroup, ttl: Ttl, features: readonly FeatureDefinition[] | undefined, now: number): void {
  group.status = 'Created';
  const additions = diffFeatures(features ?? [], group.features).added as LocalGroup['features'];
  if (additions.length > 0) group.updateAtOnce({ additions }, now);
  if (lifetimeOf(ttl) !== lifetimeOf(group.ttl)) group.updateAtOnce({ ttl }, now);
}

function deploymentProblems({ controlPlane }: FeatureStoreService, { groups, ttls }: Declared): string[] {
  // As in CreateFeatureGroup, names that differ only in case are the same name.
  const declaredAs = (name: string): CreateFeatureGroupRequest[] =>
    [...groups.values()].filter(({ FeatureGroupName }) => FeatureGroupName?.toLowerCase() === name.toLowerCase());
  const problems = [...groups].flatMap(([id, request]) => {
    const { FeatureGroupName: name = '' } = request;
    const live = controlPlane.find(name);
    if (declaredAs(name).length > 1 || (!live && controlPlane.isNameTaken(name))) {
      return [`${id} is not the only group named ${name}. Rename one.`];
    }
    return live ? changeProblems(id, request, live) : [];
  });
  for (const [id, { FeatureGroupName: name, CollectionFeatures: collections }] of ttls) {
    const live = controlPlane.find(name);
    const request = declaredAs(name).find((one) => one.FeatureGroupName === name) ?? live?.request;
    if (!request || !hasOnlineStore(request)) {
      problems.push(
        `${id} sets the TTL of ${name}, but no group of that name has an online store. ` +
          'First load its template, or create it with the SageMaker client.',
      );
    } else if (collections) {
      const features = live?.features ?? request.FeatureDefinitions ?? [];
      const { added, retyped } = diffFeatures(collections, features);
      problems.push(
        ...retyped.map((feature) => notInPlace(id, `type of ${feature.name}`, name)),
        ...definitionProblems(request, [...features, ...added]).map((problem) => `${id}: ${problem}`),
      );
    }
  }
  return problems;
}

/** The changes that no deployment can make in place. */
function changeProblems(id: string, request: CreateFeatureGroupRequest, live: LocalGroup): string[] {
  // A template usually names these by reference, and then the store can't tell whether they have changed.
  const isReference = /(RoleArn|KmsKeyId|S3Uri)$/;
  const edits = live.declared ? createOnlyEdits(live.declared, request) : createOnlyDifferences(live.request, request);
  const changes = edits.filter(
    ({ path, before, after }) =>
      !isReference.test(path) || before === undefined || after === undefined || [before, after].every(isWholeUri),
  );
  const { retyped } = diffFeatures(request.FeatureDefinitions ?? [], live.features);
  return [
    ...changes.map((edit) => notInPlace(id, edit.path, live.name, upgradeFix(edit))),
    ...retyped.map(({ name }) => notInPlace(id, `type of ${name}`, live.name)),
  ];
}

function isWholeUri(value: unknown): boolean {
  return String(value).startsWith('s3://');
}

function notInPlace(
  id: string,
  what: string,
  groupName: string,
  fix = 'Put the old value back, or give the group a new name.',
): string {
  return `${id} changes the ${what} of ${groupName}, which can't be done in place. ${fix}`;
}

function asTemplate(source: unknown): Template {
  const template = ((source as { toJSON?: () => unknown } | undefined)?.toJSON?.() ?? source) as Template | undefined;
  const fix = 'Pass Template.fromStack(stack), or the parsed JSON of a template.';
  refuseProblems(SUBJECT, template?.Resources ? [] : [`${show(source)} has no Resources. ${fix}`]);
  return template ?? {};
}

function nameAt(path: string, names: ReadonlyMap<string, string>): string {
  // A logical id is the path's letters and digits, and a hash.
  const readable = (id: string): string => id.replace(/[0-9A-F]{8}$/, '');
  const wanted = String(path).replace(/[^A-Za-z0-9]/g, '');
  const ids = names.has(path) ? [path] : [...names.keys()].filter((id) => readable(id) === wanted);
  const name = ids.length === 1 ? names.get(ids[0] ?? '') : undefined;
  if (name !== undefined) return name;
  const choices = (ids.length > 1 ? ids : [...names.keys()].map(readable)).join(', ');
  throw new Error(`featureGroupName(): ${show(path)} does not name one group of the template. It has: ${choices}.`);
}
