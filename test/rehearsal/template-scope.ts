import type { RehearsedAccount } from './account';
import type { Scope } from './intrinsics';
import type { Deployment, Stack } from './stack';
import { ACCOUNT, REGION, Unsupported } from './types';

/** The values of the names in a stack's template, as far as its resources exist. */
export function scopeOf(stack: Stack, { template, parameters }: Deployment, account: RehearsedAccount): Scope {
  const values: Record<string, string | undefined> = {
    'AWS::AccountId': ACCOUNT,
    'AWS::Region': REGION,
    'AWS::Partition': 'aws',
    'AWS::URLSuffix': 'amazonaws.com',
    'AWS::StackId': stack.id,
    'AWS::StackName': stack.name,
    ...Object.fromEntries(Object.entries(template.Parameters ?? {}).map(([name, { Default }]) => [name, Default])),
    ...parameters,
  };
  const known = (what: string, value: unknown) => {
    if (value === undefined) throw new Unsupported(what);
    return value;
  };
  return {
    ref: (name) => {
      const resource = stack.resource(name);
      if (!resource) return known(`Ref ${name}`, values[name]);
      return account.typeOf(resource.type).ref?.(resource) ?? resource.physicalId;
    },
    attribute: (id, name) => {
      const resource = stack.resource(id)!;
      return known(`${resource.type}.${name}`, account.typeOf(resource.type).attributes?.(resource)[name]);
    },
    importValue: (name) => known(`the export ${name}`, account.exported(name)),
    stackOutput: (stackName, name) =>
      known(
        `the output ${name}`,
        account.findStack(stackName)?.outputs.find(({ OutputKey }) => OutputKey === name)?.OutputValue,
      ),
  };
}
