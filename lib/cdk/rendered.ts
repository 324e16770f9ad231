import { Stack, type CfnResource } from 'aws-cdk-lib';
import { withPlainFeatures } from './plain-features';

/** A resource as it appears in its template. */
export interface RenderedResource<Properties> {
  readonly Properties?: Properties;
  readonly DependsOn?: string | string[];
  readonly Condition?: string;
}

interface Renderable {
  _toCloudFormation(): { Resources?: Record<string, unknown> };
}

/**
 * Renders one resource with its overrides, which no public CDK method does. Undefined if it renders as nothing.
 *
 * Call it only in a validation or later. Before that, it would fix lazy values that aspects can still change.
 */
export function tryRender<Properties>(resource: CfnResource): RenderedResource<Properties> | undefined {
  return withPlainFeatures(resource, () => {
    const { Resources = {} } = (resource as unknown as Renderable)._toCloudFormation();
    return Stack.of(resource).resolve(Object.values(Resources)[0]) as RenderedResource<Properties> | undefined;
  });
}

/** Like `tryRender`, but it throws for a resource that renders as nothing, so that no check passes by mistake. */
export function render<Properties>(resource: CfnResource): RenderedResource<Properties> {
  const rendered = tryRender<Properties>(resource);
  if (rendered) return rendered;
  throw new Error(
    `${resource.node.path}: the resource renders as nothing, so it can't be checked. To leave it out of the ` +
      'template, remove its construct. Otherwise, upgrade cdk-feature-store-ttl to match your aws-cdk-lib.',
  );
}

/** Whether a rendered value is an intrinsic function or a dynamic reference, which only a deployment can resolve. */
export function isIntrinsic(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('{{resolve:');
  if (typeof value !== 'object' || value === null) return false;
  return Object.keys(value).some((key) => key === 'Ref' || key.startsWith('Fn::'));
}
