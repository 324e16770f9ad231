import { Unknown } from './unknown';

export const NESTED_STACK_TYPE = 'AWS::CloudFormation::Stack';

export interface ParameterDefinition {
  readonly Type?: string;
  readonly Default?: unknown;
  readonly NoEcho?: unknown;
}

export interface ResourceDefinition {
  readonly Type: string;
  readonly Properties?: Readonly<Record<string, unknown>>;
  readonly Condition?: string;
  readonly DeletionPolicy?: unknown;
  readonly UpdateReplacePolicy?: unknown;
  readonly Metadata?: Readonly<Record<string, unknown>>;
}

/** The parts of a CloudFormation template that this package reads. */
export interface Template {
  readonly Transform?: unknown;
  readonly Parameters?: Readonly<Record<string, ParameterDefinition>>;
  readonly Mappings?: unknown;
  readonly Conditions?: Readonly<Record<string, unknown>>;
  readonly Resources?: Readonly<Record<string, ResourceDefinition>>;
  readonly Outputs?: Readonly<Record<string, { Value: unknown; Condition?: string; Export?: { Name: unknown } }>>;
}

/** Whether the parameter's default, and any value passed for it, is a name in Parameter Store. */
export function isFromParameterStore({ Type = '' }: ParameterDefinition): boolean {
  return Type.startsWith('AWS::SSM::Parameter::Value');
}

/**
 * What `Ref` gives for a parameter: text, even for a Number, or a list of texts for a list type.
 *
 * `given` replaces the default. For a Parameter Store type it is the stored value, not its name.
 * The result is undefined if the parameter has no value.
 */
export function parameterValue(definition: ParameterDefinition, given: unknown): unknown {
  const value = given ?? (isFromParameterStore(definition) ? undefined : definition.Default);
  if (value == null || value instanceof Unknown) return value ?? undefined;
  if (typeof value === 'object') return value;
  const text = `${value as string | number | boolean}`;
  return /CommaDelimitedList|List</.test(definition.Type ?? '') ? text.split(',').map((item) => item.trim()) : text;
}

/** What `Fn::FindInMap` gives for these keys. Undefined if the template has no such entry. */
export function mappingValue({ Mappings }: Template, keys: readonly string[]): unknown {
  return keys.reduce(
    (inner, key) => (Object.hasOwn(Object(inner) as object, key) ? (inner as Record<string, unknown>)[key] : undefined),
    Mappings,
  );
}
