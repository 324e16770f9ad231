import type { S3Client } from '@aws-sdk/client-s3';
import {
  DescribeStateMachineCommand,
  ListTagsForResourceCommand,
  paginateListStateMachines,
  type SFNClient,
  type StateMachineListItem,
} from '@aws-sdk/client-sfn';
import { configIn, stackNameOf, type EnforcerConfig } from '../core/enforcer-config';
import type { ScopeFinding } from '../core/report';
import { CONTROL_PLANE_CONCURRENCY, listAll, mapConcurrently } from '../engine/concurrency';
import { isTemporary } from '../engine/errors';
import type { AccountRegion } from '../stores/store';
import { reportFinding } from './rules';
import { readFailed, type NameFilter } from './scope';

/** How the logical id of an enforcer's main state machine ends, and the name that CloudFormation makes from that id. */
const MAIN_MACHINE = /Run[0-9A-F]{8}(-\w+)?$/;
/** CloudFormation cuts a logical id short to fit a name of this length. */
const MAX_NAME_LENGTH = 80;

export interface ReportEnvironment extends AccountRegion {
  readonly clients: { readonly stepFunctions: SFNClient; readonly s3: S3Client };
}

export interface DeployedEnforcer {
  readonly name: string;
  /** Of its main state machine. */
  readonly arn: string;
  readonly environment: ReportEnvironment;
  readonly config: EnforcerConfig;
  /** Epoch milliseconds. */
  readonly createdAt?: number;
}

/**
 * Any state machine may be an enforcer, so one that can't be read is a finding.
 *
 * Other teams' keys are not ours to use, so an encrypted one must also look like an enforcer, unless `areNamed` says
 * that the user selected it.
 */
export async function findEnforcers(
  environment: ReportEnvironment,
  filter: NameFilter,
  areNamed: boolean,
): Promise<{ enforcers: DeployedEnforcer[]; findings: ScopeFinding[] }> {
  const { account, region, clients } = environment;
  const findings: ScopeFinding[] = [];
  const pages = paginateListStateMachines({ client: clients.stepFunctions, pageSize: 1_000 }, {});
  const machines = await listAll(pages, (page) => page.stateMachines).catch((error: unknown) => {
    findings.push(readFailed('The list of state machines', error, environment));
    return [];
  });

  const describe = async (machine: StateMachineListItem): Promise<DeployedEnforcer[]> => {
    const { name = '', stateMachineArn = '', creationDate } = machine;
    try {
      const { definition = '{}' } = await clients.stepFunctions.send(
        new DescribeStateMachineCommand({ stateMachineArn }),
      );
      const config = configIn(JSON.parse(definition));
      if (config?.formatVersion === 1)
        return [{ name, arn: stateMachineArn, environment, config, createdAt: creationDate?.getTime() }];
      if (config) {
        findings.push({ ...reportFinding('enforcer-too-new', { enforcer: name }), account, region });
      }
    } catch (error) {
      const { name: code } = error as Error;
      if (code === 'StateMachineDoesNotExist') return [];
      const isKeyRefused = code.startsWith('Kms') && !isTemporary(error);
      if (isKeyRefused && !areNamed && !(await looksLikeEnforcer(machine, environment))) {
        findings.push({ ...reportFinding('state-machine-encrypted', { name: String(name) }), account, region });
      } else findings.push(readFailed(`The state machine ${name}`, error, environment));
    }
    return [];
  };
  const candidates = machines.filter(({ name = '', type }) => type !== 'EXPRESS' && filter.accepts(name));
  return { enforcers: (await mapConcurrently(candidates, CONTROL_PLANE_CONCURRENCY, describe)).flat(), findings };
}

/** For a user who has to choose: each enforcer's name, with its stack. */
export function describeEnforcers(enforcers: readonly DeployedEnforcer[]): string[] {
  return enforcers.map(({ name, config }) => `${name} (stack ${stackNameOf(config)})`);
}

/** By its name, or by its logical id if the app chose the name. The permission to read tags is optional. */
async function looksLikeEnforcer(
  { name = '', stateMachineArn: resourceArn }: StateMachineListItem,
  { clients }: ReportEnvironment,
): Promise<boolean> {
  if (MAIN_MACHINE.test(name)) return true;
  const listed = await clients.stepFunctions
    .send(new ListTagsForResourceCommand({ resourceArn }))
    .catch(() => undefined);
  const logicalId = listed?.tags?.find(({ key }) => key === 'aws:cloudformation:logical-id')?.value;
  return logicalId === undefined ? name.length === MAX_NAME_LENGTH : MAIN_MACHINE.test(logicalId);
}
