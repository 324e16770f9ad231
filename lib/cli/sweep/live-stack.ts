import type { Stack } from '@aws-sdk/client-cloudformation';
import { isTrue } from '../../core/group-state';
import type { ParameterDefinition, ResourceDefinition, Template } from '../../core/template';
import { TemplateResolver } from '../../core/template-resolver';
import { Unknown } from '../../core/unknown';

/** What the stacks of one region have in common. */
export interface Region {
  readonly pseudoParameters: Readonly<Record<string, string | undefined>>;
  /** The stacks that have been described so far. Their outputs are what other stacks import. */
  readonly stacks: readonly Stack[];
}

/** A deployed template, with the values that `DescribeStacks` gives for its names. */
export class LiveStack extends TemplateResolver {
  public constructor(
    template: Template,
    public readonly description: Stack,
    private readonly region: Region,
    /** The physical ids that are known, by logical id. */
    private readonly physicalIds: ReadonlyMap<string | undefined, string> = new Map(),
  ) {
    super(template);
  }

  public get name(): string {
    return this.description.StackName ?? '';
  }

  /** The resources of these types that exist, or may exist. */
  public resources(...types: string[]): [logicalId: string, definition: ResourceDefinition][] {
    return Object.entries(this.template.Resources ?? {}).filter(
      ([, { Type, Condition }]) => types.includes(Type) && this.exists(Condition) !== false,
    );
  }

  protected pseudoParameter(name: string): unknown {
    return name === 'AWS::StackName' ? this.name : this.region.pseudoParameters[name];
  }

  protected passedValue(name: string, { NoEcho }: ParameterDefinition): unknown {
    const passed = this.description.Parameters?.find(({ ParameterKey }) => ParameterKey === name);
    const value = passed?.ResolvedValue ?? passed?.ParameterValue;
    // GetTemplate gives "?" for text outside ASCII, so a condition would compare such a value with the wrong text.
    const isUnusable = isTrue(NoEcho) || value === '****' || /\P{ASCII}/u.test(value ?? '');
    return isUnusable ? new Unknown(`the parameter ${name}`) : value;
  }

  protected override resourceValue(logicalId: string, attribute?: string): unknown {
    return attribute === undefined ? (this.physicalIds.get(logicalId) ?? super.resourceValue(logicalId)) : undefined;
  }

  /** A nested stack's description doesn't give its logical id, so the output counts only if one of them has it. */
  protected nestedOutput(_logicalId: string, name: string): unknown {
    return this.onlyOutput(name, ({ ParentId }) => ParentId !== undefined && ParentId === this.description.StackId);
  }

  protected exportOfOtherStack(name: string): unknown {
    const outputs = this.region.stacks.flatMap(({ Outputs = [] }) => Outputs);
    return outputs.find(({ ExportName }) => ExportName === name)?.OutputValue;
  }

  protected outputOfOtherStack({ StackName, OutputName, Region, RoleArn }: Readonly<Record<string, unknown>>): unknown {
    const isHere = RoleArn === undefined && (Region === undefined || Region === this.pseudoParameter('AWS::Region'));
    return this.onlyOutput(String(OutputName), (stack) => isHere && stack.StackName === StackName);
  }

  private onlyOutput(name: string, isWanted: (stack: Stack) => boolean): string | undefined {
    const outputs = this.region.stacks.filter(isWanted).flatMap(({ Outputs = [] }) => Outputs);
    const [output, ...others] = outputs.filter(({ OutputKey }) => OutputKey === name);
    return others.length === 0 ? output?.OutputValue : undefined;
  }
}
