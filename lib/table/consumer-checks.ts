import { Stack, Stage, type aws_dynamodb as dynamodb, type aws_lambda as lambda } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { isToken } from '../cdk/tokens';
import { unlessAcknowledged, warn } from '../cdk/warn';
import { show } from '../core/problems';
import { primaryOf } from './replica-stream';
import { isTtlOff, regionsOf, tableResourceOf, templateOf, type TableTemplate } from './table-template';

interface Consumer {
  readonly table: dynamodb.ITable;
  readonly target: lambda.IFunction;
}

/** Stored on the app, so that copies of this package share it and other apps don't. */
const CONSUMERS = Symbol.for('cdk-feature-store-ttl.ExpiryConsumers');

const STREAM_FIX = 'Give it StreamViewType.NEW_AND_OLD_IMAGES or OLD_IMAGE (dynamoStream, or stream on a Table).';

/** Problems that can be found as soon as a function is given the table's stream. */
export function bindingProblems(table: dynamodb.ITable, target: lambda.IFunction): string[] {
  if (!table.tableStreamArn) {
    const fix = tableResourceOf(table) ? STREAM_FIX : 'Import it with fromTableAttributes() and its tableStreamArn.';
    return [`the table ${table.node.path} has no stream. ${fix}`];
  }
  const [tableRegion, functionRegion] = [streamRegionOf(table), Stack.of(target).region];
  if (isToken(tableRegion) || isToken(functionRegion) || tableRegion === functionRegion) return [];
  return [
    `the function is in ${functionRegion}, but the stream of ${table.node.path} is in ${tableRegion}, and Lambda ` +
      `reads streams only in its own region. For a global table, pass table.replica(${show(functionRegion)}).`,
  ];
}

/** Checks at synthesis, when the table and its consumers are complete, that each expired item reaches a consumer. */
export function checkAtSynth(scope: IConstruct, consumer: Consumer): void {
  const root = scope.node.root as IConstruct & { [CONSUMERS]?: Consumer[] };
  const consumers = (root[CONSUMERS] ??= []);
  consumers.push(consumer);
  scope.node.addValidation({ validate: () => consumerProblems(consumer, consumers) });
}

function consumerProblems(consumer: Consumer, consumers: readonly Consumer[]): string[] {
  const table = definitionOf(consumer.table);
  const resource = tableResourceOf(table);
  if (!table || !resource) return [];
  const template = templateOf(resource);
  // A replica in another account takes its stream and TTL from its source.
  if (template.GlobalTableSourceArn !== undefined) return [];

  // Another stage's annotations may be written already.
  const subject = Stage.of(table) === Stage.of(consumer.target) ? table : consumer.target;
  const { path } = table.node;
  const regions = regionsOf(resource, template);
  const tableConsumers = consumers.filter((other) => regions.length > 1 && definitionOf(other.table) === table);
  const missingRegions = regions.filter(
    (region) => !tableConsumers.some((other) => streamRegionOf(other.table) === region),
  );
  // The first consumer of each stage reports for all of them.
  const isFirst = consumer === tableConsumers.find(({ target }) => Stage.of(target) === Stage.of(consumer.target));
  const problems = streamProblems(path, template);
  if (isTtlOff(template)) {
    warn(
      subject,
      'expiryConsumerWithoutTtl',
      `${path} has no TTL or its TTL is disabled, so its ExpiredItemsSource receives no items.`,
    );
  } else if (isFirst && missingRegions.length > 0) {
    const message =
      `${path} has no ExpiredItemsSource in ${missingRegions.join(', ')} in this app. Only the region that deletes an ` +
      'expired item marks the record, so the items deleted there reach no consumer. Add one in each region, on ' +
      'table.replica(region).';
    problems.push(...unlessAcknowledged(subject, 'replicaWithoutExpiryConsumer', message));
  }
  return problems;
}

function streamProblems(path: string, template: TableTemplate): string[] {
  if (template.StreamSpecification === undefined) {
    return [`ExpiredItemsSource: the table ${path} has no stream. ${STREAM_FIX}`];
  }
  const view = template.StreamSpecification.StreamViewType;
  return view === 'KEYS_ONLY' || view === 'NEW_IMAGE'
    ? [`ExpiredItemsSource: the stream of ${path} is ${view}, which leaves out a deleted item's content. ${STREAM_FIX}`]
    : [];
}

/** The construct in this app that creates `table`: itself, its primary, or the table with the name that it imports. */
function definitionOf(table: dynamodb.ITable): IConstruct | undefined {
  if (tableResourceOf(table)) return table;
  const primary = primaryOf(table);
  if (primary || isToken(table.tableName)) return primary;
  return table.node.root.node.findAll().find((node) => {
    const resource = tableResourceOf(node) as dynamodb.CfnGlobalTable | undefined;
    if (!resource || resource.stack.account !== table.env.account) return false;
    const template = templateOf(resource);
    return template.TableName === table.tableName && regionsOf(resource, template).includes(streamRegionOf(table));
  });
}

function streamRegionOf(table: dynamodb.ITable): string {
  return /:dynamodb:([a-z0-9-]+):/.exec(table.tableStreamArn ?? '')?.[1] ?? table.env.region;
}
