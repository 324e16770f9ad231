import { hasOnlineStore } from '../../core/group-state';
import { count, listSome } from '../../core/words';
import { lacksTtl, type Module, type WrittenGroup } from './module';

/** The module's opening comment. */
export interface Instructions {
  readonly heading: readonly string[];
  readonly steps: readonly string[];
  readonly notes: readonly string[];
}

const COMMAND = 'npx --no-install feature-ttl';
/** The handler's role has room for this many groups, whatever their names. */
const GROUPS_IN_A_STACK = 200;

export function instructionsFor({ groups, entry }: Module, isFleet: boolean, self: string): Instructions {
  const [first] = groups;
  const heading = isFleet || !first ? fleetHeading(groups) : groupHeading(first);
  const added = groups.filter(({ functionName }) => functionName !== undefined);
  if (entry === undefined) return { heading, steps: [], notes: [] };

  const [, , , region, account] = first?.group.FeatureGroupArn.split(':') ?? [];
  const subject = (some: readonly WrittenGroup[]): string => (isFleet ? namesOf(some, Infinity) : 'the group');
  const steps = [
    `Call ${entry}(${self}) in a stack for account ${account} and region ${region}.`,
    ...ownerSteps(added, subject),
    ...deploymentSteps(added, isFleet),
  ];
  return { heading, steps, notes: [...(isFleet ? [] : (first?.notes ?? [])), ...notesOn(added, isFleet)] };
}

function groupHeading({ group, form, obstacles }: WrittenGroup): string[] {
  const name = group.FeatureGroupName;
  const reasons = obstacles.map(({ text }) => text);
  if (form === 'schema') return [`The schema of the feature group ${name}.`];
  if (form === 'none') return [`The schema of the feature group ${name} can't be written.`, ...reasons];
  if (form === 'whole') {
    return [`The feature group ${name}, with every create-only value as it is live. To bring it into a stack:`];
  }
  if (reasons.length === 0) return [`The default TTL of the feature group ${name}. The group stays outside the stack.`];
  const alternative = hasOnlineStore(group)
    ? 'Use FeatureGroupTtl instead, as below. It manages the default TTL and leaves the group where it is.'
    : 'Refer to it instead, as below, for its grants. A CfnFeatureGroup can bring it into a stack.';
  return [`A FeatureGroupWithTtl can't declare the feature group ${name}.`, ...reasons, '', alternative];
}

function fleetHeading(groups: readonly WrittenGroup[]): string[] {
  const describe = (form: WrittenGroup['form'], sentence: (amount: string) => string): string[] => {
    const some = groups.filter((one) => one.form === form);
    const names = some.some(({ obstacles }) => obstacles.length > 0) ? `: ${namesOf(some)}` : '';
    return some.length === 0 ? [] : [`${sentence(count(some.length, 'feature group'))}${names}.`];
  };
  return [
    // Python reads "coding:" in the first two lines as the file's encoding, so they have no text from the account.
    'Written by "feature-ttl adopt".',
    '',
    ...describe('whole', (amount) => `It declares ${amount}, with every create-only value as it is live`),
    ...describe('ttl', (amount) => `It manages only the default TTL of ${amount}`),
    ...describe('reference', (amount) => `It only refers to ${amount} with no online store`),
    ...describe('schema', (amount) => `It exports the schema of ${amount}`),
    ...groups
      .filter(({ form }) => form === 'none')
      .map(
        ({ group, obstacles }) =>
          `${group.FeatureGroupName} is left out. ${obstacles.map(({ text }) => text).join(' ')}`,
      ),
  ];
}

function ownerSteps(groups: readonly WrittenGroup[], subject: (some: readonly WrittenGroup[]) => string): string[] {
  const stackNames = new Set(groups.flatMap(({ owner }) => owner?.stackName ?? []));
  return [...stackNames].flatMap((stackName) => {
    const held = (form: WrittenGroup['form'], advice: string): string[] => {
      const some = groups.filter((one) => one.owner?.stackName === stackName && one.form === form);
      return some.length === 0 ? [] : [`The stack ${stackName} holds ${subject(some)}${advice}`];
    };
    return [
      ...held(
        'whole',
        ', and only one stack can. There, deploy the group with a DeletionPolicy of Retain. Only then remove it from ' +
          'that stack and deploy again: without that policy, its records are deleted.',
      ),
      ...held('ttl', '. Make sure that it declares no other TTL.'),
    ];
  });
}

function deploymentSteps(groups: readonly WrittenGroup[], isFleet: boolean): string[] {
  if (groups.some(({ form }) => form === 'whole')) {
    const [which, stay] = isFleet ? ['every group', 'The groups and their'] : ['the group', 'The group and its'];
    return [
      `Run "npx cdk synth", then "${COMMAND} plan". It should report ${which} as unchanged.`,
      `Run "npx cdk deploy --import-existing-resources". ${stay} records stay as they are.`,
      'Make changes, including to the TTL, in a later deployment.',
    ];
  }
  if (groups.some(({ form }) => form === 'ttl')) {
    return [
      `${isFleet ? 'Each' : 'The'} ttl below is the live one. Change it to the one that you want.`,
      `Run "npx cdk synth", "${COMMAND} plan" and "npx cdk deploy".`,
    ];
  }
  const sweep = `${COMMAND} sweep ${nameForCommand(groups)} --offline --older-than 90d`;
  return [`To find history that is too old, run "${sweep}" with your own limit.`];
}

function notesOn(groups: readonly WrittenGroup[], isFleet: boolean): string[] {
  const withoutTtl = groups.filter(lacksTtl);
  const isImport = groups.some(({ form }) => form === 'whole');
  return [
    isImport && 'If you only need to manage the TTL, --ttl-only is easier: it imports nothing into the stack.',
    isImport && "The features' descriptions and parameters stay as they are until you declare some.",
    withoutTtl.length > 0 &&
      `${isFleet ? `There is no default TTL on ${namesOf(withoutTtl)}` : 'The group has no default TTL'}. A new one ` +
        `applies only to later writes, so use "${COMMAND} sweep ${nameForCommand(withoutTtl)}" to find the older records.`,
    isImport &&
      'A TtlPolicy stops the import of a group whose TTL is missing or too long. Exempt the group with ' +
        'TtlPolicy.exempt() for the import, then set its TTL and remove the exemption.',
    groups.length > GROUPS_IN_A_STACK &&
      `More than ${GROUPS_IN_A_STACK} groups may not fit in one stack. Call the groups' own functions in several stacks.`,
  ].filter((note) => note !== false);
}

function namesOf(groups: readonly WrittenGroup[], shown?: number): string {
  const names = groups.map(({ group }) => group.FeatureGroupName);
  return listSome(names, shown);
}

function nameForCommand(groups: readonly WrittenGroup[]): string {
  return groups.length === 1 ? namesOf(groups) : 'GROUP';
}
