import { at } from '../../../core/compare';
import { isTrue } from '../../../core/group-state';
import { isFromParameterStore, type ParameterDefinition, type Template } from '../../../core/template';
import { TemplateResolver } from '../../../core/template-resolver';
import { Unknown } from '../../../core/unknown';
import type { StackPair, Stacks } from '../load/stacks';
import { referenceTo } from './references';
import type { Resource } from './resource';

/** All stacks at one point in time. Without `before` it is what is deployed; with it, what the app declares. */
export class Snapshot {
  private readonly resolvers = new Map<StackPair, StackResolver>();

  public constructor(
    public readonly stacks: Stacks,
    public readonly before?: Snapshot,
  ) {
    for (const stack of stacks.all) {
      this.resolvers.set(
        stack,
        new StackResolver(stack, (before ? stack.template : stack.deployed?.template) ?? {}, this),
      );
    }
  }

  public resource(stack: StackPair, logicalId: string): Resource | undefined {
    return this.resolvers.get(stack)?.resource(logicalId);
  }

  public resources(...types: string[]): Resource[] {
    return [...this.resolvers.values()].flatMap((resolver) => resolver.resources(types));
  }

  public resolversOf(isWanted: (stack: StackPair) => boolean): StackResolver[] {
    return [...this.resolvers].filter(([stack]) => isWanted(stack)).map(([, resolver]) => resolver);
  }
}

/** One template of a snapshot, with the values that it gets from its stack and from the other stacks. */
class StackResolver extends TemplateResolver {
  private readonly evaluated = new Map<string, Resource | undefined>();

  public constructor(
    private readonly stack: StackPair,
    template: Template,
    private readonly snapshot: Snapshot,
  ) {
    super(template);
  }

  public resources(types: readonly string[]): Resource[] {
    return Object.entries(this.template.Resources ?? {})
      .filter(([, { Type }]) => types.includes(Type))
      .flatMap(([logicalId]) => this.resource(logicalId) ?? []);
  }

  public resource(logicalId: string): Resource | undefined {
    if (!this.evaluated.has(logicalId)) {
      // Set first, so that a template with a cycle does not recurse for ever.
      this.evaluated.set(logicalId, undefined);
      this.evaluated.set(logicalId, this.evaluateResource(logicalId));
    }
    return this.evaluated.get(logicalId);
  }

  protected pseudoParameter(name: string): unknown {
    const { environment, name: stackName, path } = this.stack;
    const pseudo: Record<string, string | undefined> = {
      'AWS::AccountId': environment.account,
      'AWS::Region': environment.region,
      'AWS::Partition': environment.partition,
      'AWS::StackName': stackName,
    };
    return pseudo[name] ?? new Unknown(name, `${path}:${name}`);
  }

  protected nestedOutput(logicalId: string, name: string): unknown {
    const [nested] = this.snapshot.resolversOf(
      ({ parent }) => parent?.stack === this.stack && parent.logicalId === logicalId,
    );
    return nested?.output(name);
  }

  /** The app's own stacks come first, because the same deployment may change what they export. */
  protected exportOfOtherStack(name: string): unknown {
    const { environment } = this.stack;
    for (const resolver of this.snapshot.resolversOf(
      (stack) => stack.environment === environment && stack !== this.stack,
    )) {
      const value = resolver.exported(name);
      if (value !== undefined) return value;
    }
    return this.snapshot.stacks.liveExports.get(environment)?.get(name);
  }

  protected outputOfOtherStack({ StackName, OutputName, Region, RoleArn }: Readonly<Record<string, unknown>>): unknown {
    const account = typeof RoleArn === 'string' ? RoleArn.split(':')[4] : this.stack.environment.account;
    const region = Region ?? this.stack.environment.region;
    const [resolver] = this.snapshot.resolversOf(
      ({ name, environment }) => name === StackName && environment.region === region && environment.account === account,
    );
    return resolver?.output(String(OutputName));
  }

  protected override resourceValue(logicalId: string, attribute?: string): unknown {
    const resource = this.resource(logicalId);
    if (!resource) return new Unknown(logicalId);
    return referenceTo(resource, (this.snapshot.before ?? this.snapshot).resource(this.stack, logicalId), attribute);
  }

  protected passedValue(name: string, definition: ParameterDefinition): unknown {
    const { stack, snapshot } = this;
    const isFromSsm = isFromParameterStore(definition);
    if (isFromSsm && snapshot.before) return new Unknown(`the Parameter Store value ${name}`);
    return stack.parent && !isFromSsm
      ? at(snapshot.resource(stack.parent.stack, stack.parent.logicalId)?.properties, `Parameters.${name}`)
      : ((snapshot.before && stack.parameters[name]) ?? previousValue(stack, name));
  }

  private evaluateResource(logicalId: string): Resource | undefined {
    const { stack, snapshot } = this;
    const definition = this.template.Resources?.[logicalId];
    if (!definition) return undefined;
    const deployed = snapshot.before ? undefined : stack.deployed?.resources.get(logicalId);
    const exists = snapshot.before ? this.willExist(definition.Condition) : deployed !== undefined;
    if (!exists) return undefined;
    const path = definition.Metadata?.['aws:cdk:path'];
    return {
      stack,
      logicalId,
      path: typeof path === 'string' ? path.replace(/(\/(Resource|Default))+$/, '') : `${stack.path}/${logicalId}`,
      type: definition.Type,
      properties: this.evaluate(definition.Properties ?? {}),
      deletionPolicy: this.evaluate(definition.DeletionPolicy),
      updateReplacePolicy: this.evaluate(definition.UpdateReplacePolicy),
      ...deployed,
      definition,
      evaluate: (value) => this.evaluate(value),
      unknownCondition: exists instanceof Unknown ? exists : undefined,
    };
  }

  private willExist(condition: string | undefined): boolean | Unknown {
    const own = this.exists(condition);
    if (own !== true || !this.stack.parent) return own;
    const container = this.snapshot.resource(this.stack.parent.stack, this.stack.parent.logicalId);
    return container ? (container.unknownCondition ?? true) : false;
  }
}

/** The value that a top-level stack's parameter has now. `cdk deploy` keeps it, even if the default has changed. */
function previousValue({ deployed, path }: StackPair, name: string): string | Unknown | undefined {
  const parameter = deployed?.parameters.find(({ ParameterKey }) => ParameterKey === name);
  const isHidden = isTrue(deployed?.template.Parameters?.[name]?.NoEcho);
  if (parameter && isHidden) return new Unknown(`the NoEcho parameter ${name}`, `${path}:${name}`);
  return parameter?.ResolvedValue ?? parameter?.ParameterValue;
}
