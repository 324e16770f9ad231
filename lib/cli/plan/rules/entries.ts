import { at, compare } from '../../../core/compare';
import { TTL_RESOURCE_TYPE } from '../../../core/resource-types';
import { Unknown } from '../../../core/unknown';
import type { ResourceTraits } from '../catalogue/details';
import { readEnforcer, SCHEDULE_TYPE, STATE_MACHINE_TYPE } from '../evaluate/enforcer';
import { referenceTo } from '../evaluate/references';
import { retains, type Change, type Resource } from '../evaluate/resource';
import { Snapshot } from '../evaluate/snapshot';
import type { AccountReader } from '../load/account-reader';
import type { StackPair, Stacks } from '../load/stacks';
import { enforcerRowFindings } from './enforcer-row';
import { finding, valueUnknown, worstVerdict } from './findings';
import { GLUE_TABLE_TYPE, GlueTables } from './glue-tables';
import { checkGroup, checkTtlResource, GROUPS } from './groups';
import { removal } from './lifecycle';
import type { CheckResult, PlanEntry } from './plan-entry';
import { REPLICA_TYPE } from './replicas';
import { whyNotCheckable } from './stack-state';
import { BUCKET_TYPE, checkBucket, checkKey, KEY_TYPE } from './storage';
import { checkTable, TABLES } from './tables';

/** One row of the plan, which has not been checked yet. It is undefined if there turns out to be nothing to say. */
export type PendingEntry = () => Promise<PlanEntry | undefined>;

/** Finds the rows of the plan: the groups, tables and enforcers, their buckets and keys, and the stacks that can't be checked. */
export class Entries {
  private readonly deployed: Snapshot;
  private readonly declared: Snapshot;
  private readonly checkable: ReadonlySet<StackPair>;

  public constructor(private readonly stacks: Stacks) {
    this.deployed = new Snapshot(stacks);
    this.declared = new Snapshot(stacks, this.deployed);
    this.checkable = new Set(stacks.all.filter((stack) => !whyNotCheckable(stack)));
  }

  public pending(): PendingEntry[] {
    return [
      ...this.uncheckableStacks(),
      ...this.groups(),
      ...this.tables(),
      ...this.removals(GROUPS),
      ...this.removals(TABLES),
      ...this.unmanagedTtls(),
      ...this.enforcers(),
      ...this.storage('bucket', BUCKET_TYPE, checkBucket),
      ...this.storage('key', KEY_TYPE, checkKey),
    ];
  }

  /** A stack's row also stands for the stacks nested in it. */
  private uncheckableStacks(): PendingEntry[] {
    return this.stacks.all.flatMap((stack) => {
      const cause = whyNotCheckable(stack);
      if (!cause || (stack.parent && !this.checkable.has(stack.parent.stack))) return [];
      return [() => Promise.resolve(toEntry('stack', stack.path, stack, { name: stack.name, findings: [cause] }))];
    });
  }

  private groups(): PendingEntry[] {
    const [groups, ttlResources] = [this.changes(GROUPS.types), this.changes([TTL_RESOURCE_TYPE])];
    const byGroup = new Map(ttlResources.map((one) => [this.groupKey(one.declared), one]));
    const pairs = groups.map((group) => ({ group, ttlResource: byGroup.get(this.groupKey(group.declared)) }));
    const paired = new Set(pairs.map(({ ttlResource }) => ttlResource));
    const glueTables = new GlueTables(this.declared.resources(...GROUPS.types, GLUE_TABLE_TYPE));
    return [
      ...pairs.map(({ group, ttlResource }) =>
        entry('group', group.declared, (reader) => checkGroup(reader, group, ttlResource, glueTables)),
      ),
      ...ttlResources
        .filter((one) => !paired.has(one))
        .map((one) => entry('group', one.declared, (reader) => checkTtlResource(reader, one))),
    ];
  }

  private tables(): PendingEntry[] {
    const removedReplicas = this.removed([REPLICA_TYPE]);
    return this.changes(TABLES.types).map((table) =>
      entry('table', table.declared, (reader) => checkTable(reader, table, removedReplicas)),
    );
  }

  private removals(kind: ResourceTraits): PendingEntry[] {
    const added = this.changes(kind.types).flatMap(({ declared, before }) => (before ? [] : [declared]));
    return this.removed(kind.types).map((before) => {
      const candidates = added.filter(({ stack }) => stack.environment === before.stack.environment);
      const findings = [removal(kind, before, this.isRetainedWithStack(before.stack), candidates)];
      return entry(kind.noun, before, () => ({ name: before.physicalId, findings }));
    });
  }

  /** The groups that lose their `FeatureGroupTtl` and have no other row. It is removed, or names another group. */
  private unmanagedTtls(): PendingEntry[] {
    const others = [...this.deployed.resources(...GROUPS.types), ...this.declared.resources(TTL_RESOURCE_TYPE)];
    const withRows = new Set(others.map((one) => this.groupKey(one)));
    const nameIn = ({ properties }: Resource): unknown => at(properties, 'FeatureGroupName');
    const redirected = this.changes([TTL_RESOURCE_TYPE]).flatMap(({ declared, before }) =>
      before && compare(nameIn(declared), nameIn(before)) === 'different' ? [before] : [],
    );
    return [...this.removed([TTL_RESOURCE_TYPE]), ...redirected]
      .filter((before) => !withRows.has(this.groupKey(before)))
      .map((before) => {
        const name = nameIn(before);
        const findings = [finding('ttl-unmanaged', {})];
        return entry('group', before, () => ({ name: typeof name === 'string' ? name : undefined, findings }));
      });
  }

  /** An enforcer has a row only if the deployment changes what it deletes. */
  private enforcers(): PendingEntry[] {
    const versions = [
      ...this.changes([STATE_MACHINE_TYPE]).map(({ declared, before }) => ({ row: declared, declared, before })),
      ...this.removed([STATE_MACHINE_TYPE]).map((before) => ({ row: before, declared: undefined, before })),
    ];
    const [schedules, earlier] = [this.declared.resources(SCHEDULE_TYPE), this.deployed.resources(SCHEDULE_TYPE)];
    const isEnforcer = (machine?: Resource): boolean => machine !== undefined && readEnforcer(machine) !== undefined;
    return versions
      .filter(({ declared, before }) => isEnforcer(declared) || isEnforcer(before))
      .map(({ row, declared, before }) =>
        unlessEmpty(
          entry('enforcer', row, async (reader) => ({
            findings: await enforcerRowFindings(
              reader,
              { machine: declared, schedules },
              { machine: before, schedules: earlier },
            ),
          })),
        ),
      );
  }

  /** A deployed bucket or key has a row only if the deployment changes what becomes of the data that depends on it. */
  private storage(kind: 'bucket' | 'key', type: string, check: typeof checkBucket): PendingEntry[] {
    const users = this.deployed.resources(...GROUPS.types, ...TABLES.types, STATE_MACHINE_TYPE);
    return this.checkableIn(this.deployed, [type]).map((before) => {
      const declared = this.declared.resource(before.stack, before.logicalId);
      const change = { before, declared, isStackRetained: this.isRetainedWithStack(before.stack) };
      const pending = entry(kind, before, async (reader) => ({
        name: before.physicalId,
        findings: await check(reader, change, users),
      }));
      return unlessEmpty(pending);
    });
  }

  private changes(types: readonly string[]): Change[] {
    return this.checkableIn(this.declared, types).map((declared) => {
      const before = this.deployed.resource(declared.stack, declared.logicalId);
      return { declared, before: before && types.includes(before.type) ? before : undefined };
    });
  }

  private removed(types: readonly string[]): Resource[] {
    return this.checkableIn(this.deployed, types).filter(
      ({ stack, logicalId }) => !types.includes(this.declared.resource(stack, logicalId)?.type ?? ''),
    );
  }

  private checkableIn(snapshot: Snapshot, types: readonly string[]): Resource[] {
    return snapshot.resources(...types).filter(({ stack }) => this.checkable.has(stack));
  }

  /** Equal for two resources, each a group or a `Custom::FeatureGroupTtl`, that name the same group. */
  private groupKey(resource: Resource): unknown {
    const { type, properties, stack, logicalId } = resource;
    const name =
      type === TTL_RESOURCE_TYPE
        ? at(properties, 'FeatureGroupName')
        : referenceTo(resource, this.deployed.resource(stack, logicalId));
    if (name instanceof Unknown && name.identity === undefined) return name;
    const { account, region } = stack.environment;
    return JSON.stringify([account, region, name instanceof Unknown ? name.identity : name]);
  }

  /** Whether the stack is, or is inside, a nested stack that leaves its parent but is retained. */
  private isRetainedWithStack({ parent }: StackPair): boolean {
    if (!parent || this.declared.resource(parent.stack, parent.logicalId)) return false;
    const policy = this.deployed.resource(parent.stack, parent.logicalId)?.deletionPolicy;
    return retains(policy) || this.isRetainedWithStack(parent.stack);
  }
}

function entry(
  kind: PlanEntry['kind'],
  { path, stack, unknownCondition }: Resource,
  check: (reader: AccountReader) => Promise<CheckResult> | CheckResult,
): PendingEntry {
  return async () => {
    // A stack with no reader is not checkable, so none of its resources gets here.
    const result = await check(stack.environment.reader as AccountReader);
    const conditional = unknownCondition ? [valueUnknown('Whether the stack has it', unknownCondition)] : [];
    return toEntry(kind, path, stack, { ...result, findings: [...conditional, ...result.findings] });
  };
}

function unlessEmpty(pending: PendingEntry): PendingEntry {
  return () => pending().then((row) => (row?.findings.length === 0 ? undefined : row));
}

function toEntry(kind: PlanEntry['kind'], path: string, { environment }: StackPair, result: CheckResult): PlanEntry {
  const { account, region } = environment;
  return { kind, path, account, region, verdict: worstVerdict(result.findings), ...result };
}
