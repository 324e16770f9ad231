import { evaluate, evaluateCondition, type Names } from './intrinsics';
import { FEATURE_GROUP_TYPE } from './resource-types';
import { mappingValue, NESTED_STACK_TYPE, parameterValue, type ParameterDefinition, type Template } from './template';
import { Unknown } from './unknown';

/**
 * Reads one template as CloudFormation does. Whatever can't be known is an `Unknown`, never a guess.
 *
 * A subclass only supplies the values that come from outside the template, and returns undefined for one that it lacks.
 */
export abstract class TemplateResolver implements Names {
  private readonly inProgress = new Set<string>();

  public constructor(public readonly template: Template) {}

  public evaluate(value: unknown): unknown {
    return evaluate(value, this);
  }

  /** Whether a resource or an output with this `Condition` exists. */
  public exists(condition: string | undefined): boolean | Unknown {
    return condition === undefined || this.condition(condition);
  }

  /** Undefined if the stack has no such output. */
  public output(name: string): unknown {
    const { Value, Condition } = this.template.Outputs?.[name] ?? {};
    const exists = this.exists(Condition);
    if (exists === false) return undefined;
    const value = this.unlessCircular(`the output ${name}`, () => this.evaluate(Value));
    return exists === true ? value : Unknown.derived('Fn::If', [exists, value]);
  }

  /** Undefined if the stack has no such export. Several outputs may have its name, each under a condition. */
  public exported(name: string): unknown {
    return Object.entries(this.template.Outputs ?? {})
      .filter(
        ([id, { Export }]) => this.unlessCircular(`the name of ${id}`, () => this.evaluate(Export?.Name)) === name,
      )
      .map(([id]) => this.output(id))
      .find((value) => value !== undefined);
  }

  public ref(name: string): unknown {
    if (name === 'AWS::NoValue') return undefined;
    if (name.startsWith('AWS::')) return this.pseudoParameter(name) ?? new Unknown(name);
    const { Parameters = {} } = this.template;
    const definition = Object.hasOwn(Parameters, name) ? Parameters[name] : undefined;
    if (!definition) return this.resourceValue(name) ?? new Unknown(name);
    return parameterValue(definition, this.passedValue(name, definition)) ?? this.unknown('the parameter', name);
  }

  public attribute(logicalId: string, name: string): unknown {
    const isOutput = this.template.Resources?.[logicalId]?.Type === NESTED_STACK_TYPE;
    const value = isOutput
      ? this.nestedOutput(logicalId, name.replace(/^Outputs\./, ''))
      : this.resourceValue(logicalId, name);
    return value ?? new Unknown(`${logicalId}.${name}`);
  }

  public condition(name: string): boolean | Unknown {
    const definition = this.template.Conditions?.[name];
    const value = this.unlessCircular(`the condition ${name}`, () => evaluateCondition(definition, this));
    return typeof value === 'boolean' || value instanceof Unknown ? value : this.unknown('the condition', name);
  }

  public mapping(keys: readonly string[]): unknown {
    return mappingValue(this.template, keys);
  }

  public importValue(name: string): unknown {
    return this.exportOfOtherStack(name) ?? this.unknown('the export', name);
  }

  public stackOutput(request: Readonly<Record<string, unknown>>): unknown {
    const source = `the output ${String(request.OutputName)} of ${String(request.StackName)}`;
    return this.outputOfOtherStack(request) ?? new Unknown(source);
  }

  /** `Ref`, or `Fn::GetAtt` of `attribute`. The template itself gives only a group's name. */
  protected resourceValue(logicalId: string, attribute?: string): unknown {
    const { Type, Properties } = this.template.Resources?.[logicalId] ?? {};
    if (Type !== FEATURE_GROUP_TYPE || attribute !== undefined) return undefined;
    return this.unlessCircular(logicalId, () => this.evaluate(Properties?.FeatureGroupName));
  }

  protected unknown(kind: string, name: string): Unknown {
    return new Unknown(`${kind} ${name}`);
  }

  protected abstract pseudoParameter(name: string): unknown;
  /** Without one, the parameter has its default. */
  protected abstract passedValue(name: string, definition: ParameterDefinition): unknown;
  protected abstract nestedOutput(logicalId: string, name: string): unknown;
  protected abstract exportOfOtherStack(name: string): unknown;
  /** `request` is the argument of `Fn::GetStackOutput`. */
  protected abstract outputOfOtherStack(request: Readonly<Record<string, unknown>>): unknown;

  private unlessCircular(source: string, read: () => unknown): unknown {
    if (this.inProgress.has(source)) return new Unknown(source);
    this.inProgress.add(source);
    try {
      return read();
    } finally {
      this.inProgress.delete(source);
    }
  }
}
