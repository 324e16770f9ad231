import { hasOnlineStore } from '../../core/group-state';
import { FEATURE_GROUP_TYPE } from '../../core/resource-types';
import { CONTROL_PLANE_CONCURRENCY, mapConcurrently } from '../../engine/concurrency';
import { listTags, type DescribedGroup } from '../../stores/online/describe-group';
import type { Aws } from '../aws';
import { Exit, type Outcome } from '../outcome';
import { findOwner } from '../owner';
import { warn } from '../terminal';
import { instructionsFor } from './instructions';
import { writeModule, type Adoption, type WrittenGroup } from './module';
import { obstaclesOf, preventsSchema } from './obstacles';
import { PythonWriter } from './python';
import { selectGroups, type SelectOptions } from './select-groups';
import { TypeScriptWriter } from './typescript';

export const WRITERS = { typescript: TypeScriptWriter, python: PythonWriter };

export interface AdoptOptions extends SelectOptions {
  readonly language: keyof typeof WRITERS;
  readonly ttlOnly?: boolean;
  readonly schemasOnly?: boolean;
}

/** A group in the JSON output. */
interface GroupSummary extends Pick<WrittenGroup, 'form' | 'functionName' | 'schemaName' | 'notes'> {
  readonly name: string;
  readonly arn: string;
  readonly obstacles: readonly string[];
  readonly findings: readonly object[];
}

/** Describes live groups as one module, with the steps as its opening comment. */
export async function adopt(typed: readonly string[], options: AdoptOptions): Promise<Outcome> {
  const { aws, groups, isFleet } = await selectGroups(typed, options);
  const adoptions = await mapConcurrently(groups, CONTROL_PLANE_CONCURRENCY, (group) => prepare(aws, group, options));
  const writer = new WRITERS[options.language]();
  const module = writeModule(writer, adoptions, isFleet);
  const { heading, steps, notes } = instructionsFor(module, isFleet, writer.self);

  const summaries = module.groups.map(summarize);
  const withFindings = summaries.filter(({ findings }) => findings.length > 0);
  // The module usually goes to a file, where a finding among many groups is easy to miss.
  if (isFleet) withFindings.forEach(({ name, obstacles }) => warn(`${name}: ${obstacles.join(' ')}`));

  const { code } = module;
  const header = [...heading, ...steps.map((step, index) => `${index + 1}. ${step}`), ...notes.flatMap((n) => ['', n])];
  return {
    exit: withFindings.length > 0 ? Exit.FINDINGS : Exit.FINE,
    json: { ...(isFleet ? { groups: summaries, functionName: module.entry } : summaries[0]), steps, notes, code },
    text: `${header.map((paragraph) => writer.comment(paragraph)).join('\n')}\n\n${code}`.trimEnd(),
  };
}

async function prepare(aws: Aws, group: DescribedGroup, { ttlOnly, schemasOnly }: AdoptOptions): Promise<Adoption> {
  const all = obstaclesOf(group);
  const nothing = { group, tags: new Map<string, string>(), exportsSchema: false };
  const unready = all.filter(({ rule }) => rule === 'not-created');
  if (unready.length > 0) return { ...nothing, form: 'none', obstacles: unready };

  const schemaObstacles = all.filter(preventsSchema);
  const hasSchema = schemaObstacles.length === 0;
  if (schemasOnly) {
    return { ...nothing, form: hasSchema ? 'schema' : 'none', obstacles: schemaObstacles, exportsSchema: hasSchema };
  }

  const isWhole = !ttlOnly && all.length === 0;
  return {
    group,
    form: isWhole ? 'whole' : hasOnlineStore(group) ? 'ttl' : 'reference',
    obstacles: ttlOnly ? all.filter(({ rule }) => rule === 'no-online-store') : all,
    exportsSchema: hasSchema && !ttlOnly,
    tags: isWhole ? await listTags(aws.sagemaker, group.FeatureGroupArn) : nothing.tags,
    owner: await findOwner(aws, [FEATURE_GROUP_TYPE], group.FeatureGroupName),
  };
}

function summarize({ group, form, functionName, schemaName, obstacles, notes }: WrittenGroup): GroupSummary {
  const findings = obstacles.map(({ rule, level, text }) => ({ rule, level, text }));
  const { FeatureGroupName: name, FeatureGroupArn: arn } = group;
  return { name, arn, form, functionName, schemaName, obstacles: findings.map(({ text }) => text), findings, notes };
}
