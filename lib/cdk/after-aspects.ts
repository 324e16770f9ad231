import { AspectPriority, Aspects } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';

/**
 * Calls `visit` for `scope` and for each construct below it, once the app's aspects have changed that construct.
 *
 * Unlike a validation, it can still add resources and references, and `skipValidation` doesn't turn it off.
 */
export function afterAspects(scope: IConstruct, visit: () => void): void {
  Aspects.of(scope).add({ visit }, { priority: AspectPriority.READONLY });
}
