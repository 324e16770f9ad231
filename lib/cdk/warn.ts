import { Annotations } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';

const ACKNOWLEDGEMENTS = Symbol.for('@aws-cdk/core.Acknowledgements');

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
 * Call it only from a validation, and return the result. By then the app has made all its acknowledgements.
 */
export function unlessAcknowledged(scope: IConstruct, id: string, message: string): string[] {
  if (isAcknowledged(scope, id, message)) return [];
  return [
    `${message} To accept the risk, add this line, where scope is ${scope.node.path} or a construct above it: ` +
      `Annotations.of(scope).acknowledgeWarning('${fullId(id)}');`,
  ];
}

function isAcknowledged(scope: IConstruct, id: string, message: string): boolean {
  // The CDK's own lookup misses the app, and in older versions the construct itself.
  const acks = (scope.node.root as AppWithAcknowledgements)[ACKNOWLEDGEMENTS]?.acks;
  if (scope.node.scopes.some(({ node }) => acks?.get(node.path)?.has(fullId(id)))) return true;
  // That list is private, so also ask in the public way: the CDK drops a warning that is acknowledged.
  warn(scope, id, message);
  return !scope.node.metadata.some(({ data }) => typeof data === 'string' && data.startsWith(message));
}

function fullId(id: string): string {
  return `cdk-feature-store-ttl:${id}`;
}
