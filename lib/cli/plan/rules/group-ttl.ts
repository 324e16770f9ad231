import { defaultTtlOf } from '../../../core/group-state';
import { exceeds, lifetimeOf, type Ttl } from '../../../core/ttl';
import { fromTtlDuration, type ReceivedTtlDuration } from '../../../core/ttl-duration';
import { unknownsIn } from '../../../core/unknown';
import type { DescribedGroup } from '../../../stores/online/describe-group';
import type { TtlEdit } from '../catalogue/details';
import { finding, valueUnknown, type PlanFinding } from './findings';
import { largeCutFindings } from './large-cut';

/** The TTL that the app declares, and how the deployment treats it. */
export interface TtlChange {
  readonly declared: Ttl;
  /** The TTL in the deployed template. Undefined if there is no such template, or its value is not known. */
  readonly deployed?: Ttl;
  /** Whether a `Custom::FeatureGroupTtl` runs in this deployment, and so sets the live TTL to the declared one. */
  readonly handlerRuns: boolean;
}

/** A template's `TtlDuration`, or the finding that says why it can't be read. */
export function readTtl(duration: unknown): Ttl | PlanFinding {
  if (unknownsIn(duration).length > 0) return valueUnknown('The TTL', duration);
  try {
    return fromTtlDuration(duration as ReceivedTtlDuration | undefined);
  } catch (error) {
    return finding('ttl-invalid', { problem: (error as RangeError).message });
  }
}

export function ttlFindings({ declared, deployed, handlerRuns }: TtlChange, group: DescribedGroup): PlanFinding[] {
  const live = defaultTtlOf(group);
  const edit = { group: group.FeatureGroupName, to: declared };
  const ofTemplate = deployed ? editFindings({ ...edit, from: deployed, compared: 'template' }) : [];
  if (lifetimeOf(declared) === lifetimeOf(live)) return ofTemplate;

  const drift = { live, deployed: deployed ?? declared, declared };
  const isSent = handlerRuns || (deployed !== undefined && deployed.toString() !== declared.toString());
  if (!isSent) return [finding('ttl-drift', drift)];

  const isVerified = handlerRuns || !declared.isNone;
  const hasDrifted = deployed !== undefined && lifetimeOf(deployed) !== lifetimeOf(live);
  const ofLive = editFindings({ ...edit, from: live, compared: 'live' });
  return [
    ...(hasDrifted ? [finding(isVerified ? 'ttl-drift-repaired' : 'ttl-drift', drift)] : []),
    ...(isVerified ? [] : [finding('ttl-removal-unverified', {})]),
    ...ofLive,
    // Drift must not hide from a gate that the app itself changes the TTL in the other direction.
    ...ofTemplate.filter(({ rule }) => !ofLive.some((other) => other.rule === rule)),
  ];
}

function editFindings(edit: TtlEdit): PlanFinding[] {
  const { from, to } = edit;
  if (exceeds(from, to)) return [finding('ttl-shortened', edit), ...largeCutFindings(edit)];
  return exceeds(to, from) ? [finding(to.isNone ? 'ttl-removed' : 'ttl-lengthened', edit)] : [];
}
