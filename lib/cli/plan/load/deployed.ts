import {
  DescribeStacksCommand,
  GetTemplateCommand,
  paginateListExports,
  type Parameter,
} from '@aws-sdk/client-cloudformation';
import type { Template } from '../../../core/template';
import { listAll } from '../../../engine/concurrency';
import type { Aws } from '../../aws';
import { ignoreMissingStack, listStackResources } from '../../owner';
import { parseTemplate, restoreText } from './deployed-template';

/** What CloudFormation records about one resource of a stack. */
export interface DeployedResource {
  readonly physicalId: string;
  readonly status?: string;
  readonly updatedAt?: Date;
}

/** A stack as CloudFormation has it. */
export interface DeployedStack {
  readonly name: string;
  readonly status: string;
  readonly template: Template;
  readonly parameters: readonly Parameter[];
  /** The texts in `template` that were guessed from the app. See `restoreText`. */
  readonly guessedTexts: readonly string[];
  /** The resources that exist, by logical id. */
  readonly resources: ReadonlyMap<string, DeployedResource>;
}

/** States in which a stack has no resources, and `cdk deploy` creates it again. */
export const EMPTY_STATES = ['REVIEW_IN_PROGRESS', 'ROLLBACK_COMPLETE', 'DELETE_COMPLETE'];

export async function readDeployed(
  { cloudFormation: client }: Aws,
  StackName: string,
  declared: Template | undefined,
): Promise<DeployedStack | undefined> {
  const described = await client.send(new DescribeStacksCommand({ StackName })).catch(ignoreMissingStack);
  const stack = described?.Stacks?.[0];
  if (!stack?.StackStatus || EMPTY_STATES.includes(stack.StackStatus)) return undefined;

  const { TemplateBody = '{}' } = await client.send(new GetTemplateCommand({ StackName, TemplateStage: 'Processed' }));
  const [template, guessedTexts] = restoreText(parseTemplate(TemplateBody), declared);
  const resources = new Map<string, DeployedResource>();
  for (const summary of await listStackResources(client, StackName)) {
    const { LogicalResourceId: id = '', PhysicalResourceId: physicalId, ResourceStatus: status } = summary;
    if (!physicalId || status === 'DELETE_COMPLETE') continue;
    resources.set(id, { physicalId, status, updatedAt: summary.LastUpdatedTimestamp });
  }
  return {
    name: stack.StackName ?? StackName,
    status: stack.StackStatus,
    template,
    guessedTexts,
    parameters: stack.Parameters ?? [],
    resources,
  };
}

export async function readExports({ cloudFormation: client }: Aws): Promise<Map<string, string>> {
  const exports = await listAll(paginateListExports({ client }, {}), (page) => page.Exports);
  return new Map(exports.map(({ Name = '', Value = '' }) => [Name, Value]));
}
