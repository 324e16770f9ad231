import { Unsupported, type Definition } from './types';

/** Where a template's names get their values. */
export interface Scope {
  ref(name: string): unknown;
  attribute(logicalId: string, name: string): unknown;
  importValue(name: string): unknown;
  stackOutput?(stackName: string, outputName: string): unknown;
}

export function resolve(value: any, scope: Scope): any {
  if (Array.isArray(value)) return value.map((item) => resolve(item, scope));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, resolve(item, scope)] as const);
  const [name, argument] = entries[0] ?? [''];
  if (name === 'Ref') return scope.ref(argument);
  if (name === 'Fn::GetAtt') return scope.attribute(argument[0], argument[1]);
  if (name === 'Fn::ImportValue') return scope.importValue(argument);
  if (name === 'Fn::GetStackOutput' && scope.stackOutput)
    return scope.stackOutput(argument.StackName, argument.OutputName);
  if (name === 'Fn::Join') return argument[1].join(argument[0]);
  if (name === 'Fn::Sub' && typeof argument === 'string') {
    return argument.replace(/\$\{([^}]+)\}/g, (_, variable) => String(scope.ref(variable)));
  }
  if (name.startsWith('Fn::')) throw new Unsupported(`the intrinsic ${name}`);
  return Object.fromEntries(entries);
}

/** The logical ids that a resource waits for. */
export function dependenciesOf(definition: Definition, all: Record<string, Definition>): string[] {
  const found = new Set(definition.DependsOn);
  const note = (name: string) => Object.hasOwn(all, name) && found.add(name);
  resolve(definition.Properties, { ref: note, attribute: note, importValue: () => '', stackOutput: () => '' });
  return [...found];
}

/** CloudFormation hands a custom resource every number and boolean as text. */
export function scalarsAsText<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, item) => (/number|boolean/.test(typeof item) ? String(item) : item)));
}
