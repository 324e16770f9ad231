import { EnvironmentPlaceholders, UNKNOWN_ACCOUNT, UNKNOWN_REGION } from '@aws-cdk/cloud-assembly-api';
import { ignoring } from '../../../engine/errors';
import { Aws, type AwsOptions } from '../../aws';
import { AccountReader } from './account-reader';
import type { StackArtifact } from './assembly';

/** The account and region of a stack. */
export interface Environment {
  readonly partition: string;
  readonly account: string;
  readonly region: string;
  /** Undefined if the credentials can't read the account. */
  readonly reader?: AccountReader;
}

/** Finds where each stack deploys. Stacks in the same account and region share one `Environment`. */
export async function findEnvironments(
  stacks: readonly StackArtifact[],
  options: AwsOptions,
): Promise<Map<StackArtifact, Environment>> {
  const regions = stacks.map(({ environment }) => environment.region);
  // An app that names all of its regions needs no default one.
  const caller = await Aws.connect({
    ...options,
    region: regions.includes(UNKNOWN_REGION) ? options.region : regions[0],
  });
  const { account: ownAccount, partition } = await caller.identity();

  const connect = async (stack: StackArtifact, where: Environment): Promise<Environment> => {
    const own = where.account === ownAccount ? caller.at(where.region) : undefined;
    const [first, second] = [await assumeLookupRole(caller, stack, where), own].filter((aws) => aws !== undefined);
    return { ...where, reader: first && new AccountReader(first, second) };
  };

  const environments = new Map<StackArtifact, Environment>();
  for (const stack of stacks) {
    const account = stack.environment.account === UNKNOWN_ACCOUNT ? ownAccount : stack.environment.account;
    const region = stack.environment.region === UNKNOWN_REGION ? caller.region : stack.environment.region;
    const known = [...environments.values()].find((one) => one.account === account && one.region === region);
    environments.set(stack, known ?? (await connect(stack, { partition, account, region })));
  }
  return environments;
}

/** Assumes the read-only role that bootstrapping created, as `cdk diff` does. Undefined if STS refuses. */
async function assumeLookupRole(
  caller: Aws,
  { lookupRole }: StackArtifact,
  where: Environment,
): Promise<Aws | undefined> {
  if (!lookupRole) return undefined;
  const { account: accountId, region, partition } = where;
  const request = {
    ...lookupRole.assumeRoleAdditionalOptions,
    RoleArn: EnvironmentPlaceholders.replace(lookupRole.arn, { accountId, region, partition }) as string,
    RoleSessionName: 'feature-ttl',
    ExternalId: lookupRole.assumeRoleExternalId,
  };
  return caller.assumeRole(request, region).catch(ignoring('denied', 'rejected'));
}
