import { aws_dynamodb as dynamodb, Token, type aws_cloudwatch as cloudwatch } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { refuseProblems } from '../core/problems';
import { warnAboutTable } from './table-warnings';
import { enabledIn, propsProblems, templateProblems } from './table-rules';
import { templateOf } from './table-template';
import { checkTtlAttribute } from './ttl-attribute-check';

/** Properties of a `TableWithTtl`: those of `TableV2`, of which `timeToLiveAttribute` is required here. */
export interface TableWithTtlProps extends dynamodb.TablePropsV2 {
  /**
   * Whether DynamoDB deletes expired items.
   *
   * To turn TTL off, set this to false and leave `timeToLiveAttribute` as it is: DynamoDB needs the name to do so.
   *
   * @default true
   */
  readonly timeToLiveEnabled?: boolean;
}

/**
 * A DynamoDB table whose items expire. It has the logical id of a `TableV2`, and can take the place of one.
 *
 * @resource AWS::DynamoDB::GlobalTable
 *
 * @example
 * new TableWithTtl(this, 'Carts', {
 *   partitionKey: { name: 'cart_id', type: dynamodb.AttributeType.STRING },
 *   timeToLiveAttribute: 'expires_at',
 * });
 */
export class TableWithTtl extends dynamodb.TableV2 {
  /** The attribute that holds each item's expiry, in epoch seconds. */
  public readonly timeToLiveAttribute: string;

  public constructor(scope: Construct, id: string, props: TableWithTtlProps) {
    super(scope, id, props);
    // `TableV2` has applied its property injector, and this private field is the only place that has the result.
    props = (this as unknown as { readonly tableOptions: TableWithTtlProps }).tableOptions;
    refuseProblems(this.node.path, propsProblems(props));
    this.timeToLiveAttribute = props.timeToLiveAttribute as string;

    const resource = this.node.defaultChild as dynamodb.CfnGlobalTable;
    const enabled = enabledIn(props);
    resource.timeToLiveSpecification = {
      attributeName: this.timeToLiveAttribute,
      enabled: typeof enabled === 'boolean' ? enabled : Token.asAny(enabled),
    };
    checkTtlAttribute(resource);

    // Indexes, replicas and overrides can still be added, so the final table is checked too.
    this.node.addValidation({
      validate: () => {
        const template = templateOf(resource);
        warnAboutTable(this, resource, template);
        return templateProblems(template);
      },
    });
  }

  /**
   * The number of items that TTL has deleted. For a replica's, pass its `region`.
   *
   * @default - the sum over 5 minutes
   */
  public metricTimeToLiveDeletedItemCount(props?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.metric('TimeToLiveDeletedItemCount', { ...props, statistic: props?.statistic ?? 'Sum' });
  }
}
