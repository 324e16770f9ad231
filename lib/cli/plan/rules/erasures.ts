import { compare } from '../../../core/compare';
import type { EnforcerConfig, ErasureTarget } from '../../../core/enforcer-config';
import { finding, type PlanFinding } from './findings';

type Version = EnforcerConfig | 'unreadable' | undefined;

/** One kind of identifier in one group or table. */
interface Subject extends Pick<ErasureTarget, 'name' | 'path'> {
  readonly subject: string;
  readonly attribute: string;
}

/** Says where a deployment lets an enforcer erase people, and where it no longer will. */
export function erasureFindings(declared: Version, deployed: Version): PlanFinding[] {
  const [after, before] = [subjectsOf(declared), subjectsOf(deployed)];
  const missingFrom = (others: readonly Subject[]) => (one: Subject) => !others.some((other) => isSame(one, other));
  const detailsOf = ({ path, subject, attribute }: Subject): Omit<Subject, 'name'> => ({
    path,
    subject,
    attribute: typeof attribute === 'string' ? attribute : 'a value that is known at deployment',
  });
  return [
    ...after.filter(missingFrom(before)).map((one) => finding('erasures-start', detailsOf(one))),
    ...before.filter(missingFrom(after)).map((one) => finding('erasures-stop', detailsOf(one))),
  ];
}

/** A group's offline store has the same subjects as its online store. */
function subjectsOf(config: Version): Subject[] {
  const targets = typeof config === 'object' && config.mode === 'ENFORCE' ? (config.erasure?.targets ?? []) : [];
  return targets
    .filter(({ store }) => store !== 'offline')
    .flatMap(({ name, path, subjects }) =>
      Object.entries(subjects).map(([subject, attribute]) => ({ name, path, subject, attribute })),
    );
}

function isSame(one: Subject, other: Subject): boolean {
  const names = compare(one.name, other.name);
  const isSameStore = names === 'same' || (names === 'unknown' && one.path === other.path);
  return isSameStore && one.subject === other.subject && compare(one.attribute, other.attribute) === 'same';
}
