import { Aws, Stack, type aws_dynamodb as dynamodb } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { environmentOf } from '../cdk/stacks';
import { isToken, surelyDiffer } from '../cdk/tokens';
import { misspeltPropProblems } from '../core/misspelt-props';
import { isObject, refuseProblems, show, textProblems } from '../core/problems';
import { isTtl } from '../core/ttl';
import { ttlProblems } from '../core/ttl-rules';
import { primaryOf } from '../table/replica-stream';
import { isTtlOff, listed, regionsOf, templateOf, type TableTemplate } from '../table/table-template';
import { checkTtlAttribute } from '../table/ttl-attribute-check';
import { subjectProblems } from './subjects';
import { fixedNameOf } from './table-identity';
import { selectionOf } from './table-items';
import type { EnforcedTableOptions } from './table-options';
import type { TableTarget } from './table-target';
import { environmentProblems } from './target';

const TABLE_TARGETS = Symbol.for('cdk-feature-store-ttl.tableTargets');
const MAX_ATTRIBUTE_NAME_LENGTH = 255;

interface Registration {
  readonly enforcer: IConstruct;
  readonly target: TableTarget;
}

/** Problems with the arguments of `addTable`. */
export function addTableProblems(stack: Stack, table: dynamodb.ITable, options: EnforcedTableOptions): string[] {
  if ('featureGroupRef' in Object(table)) return [`${table.node.path} is a feature group. Use addFeatureGroup().`];
  const tableProblems =
    typeof table?.tableArn === 'string'
      ? referenceProblems(stack, table)
      : [`table is ${show(table)}, but must be a table. Import an existing one with TableV2.fromTableName().`];
  return [...tableProblems, ...optionProblems(isObject(options) && !isTtl(options) ? options : {})];
}

/** Checks the target's selection now and, at synthesis, the table's final template and the app's other enforcers. */
export function validateTable(enforcer: IConstruct, target: TableTarget): void {
  refuseProblems(enforcer.node.path, selectionProblems(target));
  if (target.cfnResource) checkTtlAttribute(target.cfnResource);
  const app = enforcer.node.root as { [TABLE_TARGETS]?: Map<string, Registration[]> };
  const byName = (app[TABLE_TARGETS] ??= new Map<string, Registration[]>());
  const sameName = byName.get(target.nameKey) ?? [];
  byName.set(target.nameKey, sameName);
  sameName.push({ enforcer, target });
  enforcer.node.addValidation({
    validate: () => {
      const { cfnResource } = target;
      if (!cfnResource) return [];
      const template = templateOf(cfnResource);
      const regions = regionsOf(cfnResource, template);
      const others = sameName.filter((other) => other.target !== target);
      return [
        ...templateProblems(target, template),
        ...globalTableProblems(target, regions),
        ...others.flatMap((other) => replicaProblems(enforcer, target, regions, other)),
      ];
    },
  });
}

function selectionProblems({ resource, items, isEnforcing }: TableTarget): string[] {
  if (items !== undefined || !isEnforcing) return [];
  return [
    `in ENFORCE mode, addTable() needs to know which items of ${resource.node.path} expire, because others may be ` +
      "meant to stay. Add items: TableItems.withPrefix('pk', 'SESSION#'), with your own attribute and prefix. If no " +
      'item should stay, add items: TableItems.all().',
  ];
}

function optionProblems(options: Partial<EnforcedTableOptions>): string[] {
  const { ttl, fromAttribute, convert, items, allowGlobalTable, subjects } = options;
  const needsTtl = subjects === undefined || (ttl ?? fromAttribute ?? convert ?? items) !== undefined;
  // Ignoring the command's name for it would count every item's age from now.
  const { from } = options as { from?: unknown };
  return [
    ...subjectProblems(subjects),
    ...(!needsTtl
      ? []
      : ttl == null || (isTtl(ttl) && ttl.isNone)
        ? [
            `ttl is ${ttl ? 'Ttl.none()' : 'missing'}, but a table needs a limit. Pass { ttl: Ttl.days(30) }, for example.`,
          ]
        : ttlProblems('ttl', ttl, isToken)),
    ...(typeof fromAttribute === 'string' && fromAttribute.trim() === ''
      ? ['fromAttribute is empty. Name the attribute that says when an item was written, or leave it out.']
      : textProblems('fromAttribute', fromAttribute, MAX_ATTRIBUTE_NAME_LENGTH, isToken)),
    ...Object.entries({ convert, allowGlobalTable })
      .filter(([, value]) => value !== undefined && typeof value !== 'boolean')
      .map(([name, value]) => `${name} is ${show(value)}. Pass true or false.`),
    ...(items === undefined || selectionOf(items)
      ? []
      : [`items is ${show(items)}, but must be a TableItems, such as TableItems.withPrefix('pk', 'SESSION#').`]),
    ...(from !== undefined && fromAttribute === undefined
      ? ['addTable() has no option named from. Did you mean fromAttribute?']
      : []),
    ...misspeltPropProblems('', options, ['ttl', 'fromAttribute', 'convert', 'items', 'allowGlobalTable', 'subjects']),
  ];
}

function referenceProblems(stack: Stack, table: dynamodb.ITable): string[] {
  const { path } = table.node;
  const { tableName } = table;
  if (primaryOf(table) && fixedNameOf(table) === undefined) {
    return [`${path} is a replica of a table with no fixed tableName. Add the table to an enforcer in its own region.`];
  }
  if (!isToken(tableName) && !/^[\w.-]{3,255}$/.test(tableName)) {
    return [`the name of ${path} is ${show(tableName)}, which is not a table's name. For an ARN, use fromTableArn().`];
  }
  if (Stack.of(table) !== stack && tableName.includes(Aws.STACK_NAME)) {
    return [
      `the name of ${path} contains AWS::StackName, which has another value in the enforcer's stack. Add the table ` +
        'to an enforcer in its own stack.',
    ];
  }
  if ('aliasName' in (table.encryptionKey ?? {})) {
    return [`the encryptionKey of ${path} is an alias, which IAM policies can't name. Give the table the key itself.`];
  }
  return environmentProblems({ node: table.node, env: environmentOf(table) }, stack);
}

function templateProblems({ resource, fromAttribute, attributes }: TableTarget, template: TableTemplate): string[] {
  const { path } = resource.node;
  if (isTtlOff(template)) {
    return [`${path} has TTL off, so none of its items expire. Set its timeToLiveAttribute, or don't add it.`];
  }
  const ttlAttribute = template.TimeToLiveSpecification?.AttributeName;
  const keys = listed(template.KeySchema).map(({ AttributeName }) => AttributeName);
  const asKey = listed(template.AttributeDefinitions).find(({ AttributeName }) => AttributeName === ttlAttribute);
  if (keys.includes(ttlAttribute) || ['S', 'B'].includes(String(asKey?.AttributeType))) {
    return [
      `the TTL attribute ${show(ttlAttribute)} of ${path} is a key, so an expiry can't be written to it. Keep the ` +
        'expiry in another attribute.',
    ];
  }
  if (fromAttribute !== undefined && fromAttribute === ttlAttribute) {
    return [
      `fromAttribute ${show(fromAttribute)} is the TTL attribute of ${path}. Name the attribute that says when an ` +
        'item was written, such as "updated_at".',
    ];
  }
  if (attributes && ![...keys, ttlAttribute].every((name) => attributes.includes(name as string))) {
    return [
      `the keys or the TTL attribute of ${path} were overridden, so the enforcer's policy would name other ` +
        "attributes. Set them with the table's props.",
    ];
  }
  return [];
}

function globalTableProblems({ resource, isEnforcing, allowGlobalTable }: TableTarget, regions: string[]): string[] {
  if (!isEnforcing || allowGlobalTable || regions.length < 2) return [];
  return [
    `${resource.node.path} is a global table, in which a repair can undo a write that another region makes to the same ` +
      "item at the same moment. If the enforcer's region takes the writes, or you accept that risk, add " +
      'allowGlobalTable: true to addTable().',
  ];
}

/** DynamoDB replicates each write, so two enforcers would scan and write every item twice. */
function replicaProblems(enforcer: IConstruct, target: TableTarget, regions: string[], other: Registration): string[] {
  const [own, theirs] = [Stack.of(enforcer), Stack.of(other.enforcer)];
  const isSameAccount = !surelyDiffer(own.account, theirs.account);
  if (!isSameAccount || own.region === theirs.region || !regions.includes(theirs.region)) return [];
  return [
    `${target.resource.node.path} is a global table, and ${other.enforcer.node.path} also looks after it, in ` +
      `${theirs.region}. Add it to one enforcer only, in the region that takes the writes.`,
  ];
}
