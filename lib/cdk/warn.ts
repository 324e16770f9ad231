import { Annotations } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';

const ACKNOWLEDGEMENTS = Symbol.for('@aws-cdk/core.Acknowledgements');
const WARNED = Symbol.for('cdk-feature-store-ttl.warned');

/** Where the CDK keeps the acknowledged ids of each construct path. */
interface AppWithAcknowledgements {
  readonly [ACKNOWLEDGEMENTS]?: { readonly acks?: ReadonlyMap<string, { has(id: string): boolean }> };
}

/** Adds a warning that users can acknowledge as `cdk-feature-store-ttl:<id>`, so an id never changes. */
export function warn(scope: IConstruct, id: string, message: string): void {
  Annotations.of(scope).addWarningV2(fullId(id), message);
}

/**
 * The problem of a setting that loses or leaks data, or none if the user has acknowledged `id` as for a warning.
 *
 * Return the result from a validation, when the app has made all its acknowledgements. If the setting is known when its
 * construct is made, call it then too: in older CDKs an acknowledgement on the app only removes the warnings that exist.
 */
export function unlessAcknowledged(scope: IConstruct, id: string, message: string): string[] {
  if (isAcknowledged(scope, id, message)) return [];
  return [
    `${message} To accept the risk, add this line, where scope is ${scope.node.path} or its stack: ` +
      `Annotations.of(scope).acknowledgeWarning('${fullId(id)}');`,
  ];
}

/** `unlessAcknowledged` for a constructor, whose setting can't change any more. */
export function refuseUnlessAcknowledged(scope: IConstruct, id: string, message: string): void {
  const validate = (): string[] => unlessAcknowledged(scope, id, message);
  validate();
  scope.node.addValidation({ validate });
}

function isAcknowledged(scope: IConstruct, id: string, message: string): boolean {
  // The CDK's own lookup misses the app, and in older versions the construct itself.
  const acks = (scope.node.root as AppWithAcknowledgements)[ACKNOWLEDGEMENTS]?.acks;
  if (scope.node.scopes.some(({ node }) => acks?.get(node.path)?.has(fullId(id)))) return true;
  // That list is private, so also ask in the public way: the CDK drops a warning that is acknowledged.
  const warned = ((scope as { [WARNED]?: Set<string> })[WARNED] ??= new Set());
  if (!warned.has(message)) warn(scope, id, message);
  warned.add(message);
  return !scope.node.metadata.some(({ data }) => typeof data === 'string' && data.startsWith(message));
}

function fullId(id: string): string {
  return `cdk-feature-store-ttl:${id}`;
}
