import { clockProblems } from '../core/clock';
import { parseGroupArn } from '../core/group-arn';
import { misspeltPropProblems } from '../core/misspelt-props';
import { nameProblems } from '../core/names';
import { isObject, show, unknownPropProblems } from '../core/problems';
import { targetStoreProblems } from '../core/record-rules';
import { schemaProblems } from '../core/schema-rules';
import { isTtl } from '../core/ttl';
import { lengthProblems, ttlProblems } from '../core/ttl-rules';

type Unchecked = Record<string, unknown>;

const SCHEMA_PROPS = ['features', 'recordIdentifierFeatureName', 'eventTimeFeatureName'];
const CLIENT_PROPS = ['featureGroupName', 'client', 'maxAge', 'groupTtl', 'concurrency', 'now', ...SCHEMA_PROPS];

export function clientProblems(props: Unchecked): string[] {
  const { featureGroupName: name, client, maxAge, groupTtl, concurrency = 1, now } = props;
  const problems = [
    ...nameProblems('featureGroupName', typeof name === 'string' ? (parseGroupArn(name)?.name ?? name) : name),
    ...schemaProblems(props),
    ...(maxAge === undefined ? [] : ttlProblems('maxAge', maxAge)),
    ...(groupTtl === undefined ? [] : ttlProblems('groupTtl', groupTtl)),
    ...clockProblems(now),
    ...misspeltPropProblems('', props, CLIENT_PROPS),
  ];
  if (props.ttl !== undefined) {
    problems.push("ttl is not a prop. Use groupTtl for the group's default, or pass ttl to put() for a record's own.");
  }
  if (client !== undefined && !(isObject(client) && typeof client.send === 'function')) {
    problems.push('client is not an SDK client. Pass new SageMakerFeatureStoreRuntimeClient(config).');
  }
  if (!Number.isInteger(concurrency) || Number(concurrency) < 1) {
    problems.push(`concurrency is ${show(concurrency)}. Pass a whole number from 1.`);
  }
  return problems;
}

export function putProblems(options: unknown): string[] {
  return optionProblems(options, ['ttl', 'targetStores'], ({ ttl, targetStores }) => [
    ...recordTtlProblems(ttl),
    ...targetStoreProblems('targetStores', targetStores, ttl !== undefined),
  ]);
}

export function putManyProblems(options: unknown): string[] {
  return optionProblems(options, ['ttl', 'targetStores', 'keepExpiry'], ({ ttl, targetStores, keepExpiry }) => {
    // What a function returns is checked for each record.
    const sharedTtl = typeof ttl === 'function' ? undefined : ttl;
    return [
      ...recordTtlProblems(sharedTtl),
      ...flagProblems('keepExpiry', keepExpiry),
      ...(keepExpiry && ttl !== undefined ? ['ttl and keepExpiry both set the expiry. Remove one.'] : []),
      ...targetStoreProblems('targetStores', targetStores, sharedTtl !== undefined || keepExpiry === true),
    ];
  });
}

export function updateProblems(options: unknown): string[] {
  return optionProblems(options, ['ttl', 'targetStores'], ({ ttl, targetStores }) => [
    ...recordTtlProblems(ttl),
    ...targetStoreProblems('targetStores', targetStores, false),
    ...(Array.isArray(targetStores) && targetStores.length > 0 && !targetStores.includes('OnlineStore')
      ? ["targetStores leaves out 'OnlineStore', but an update changes the online record. Add that store."]
      : []),
  ]);
}

export function deleteProblems(options: unknown): string[] {
  return optionProblems(options, ['hard', 'eventTime', 'targetStores'], ({ hard, targetStores }) => [
    ...flagProblems('hard', hard),
    ...targetStoreProblems('targetStores', targetStores, false),
  ]);
}

export function idsProblems(options: unknown): string[] {
  return optionProblems(options, ['includeSoftDeleted'], ({ includeSoftDeleted }) =>
    flagProblems('includeSoftDeleted', includeSoftDeleted),
  );
}

/** A string is iterable too, but its characters are not what was meant. */
export function listProblems(name: string, list: unknown, protocols: readonly symbol[]): string[] {
  const isList = typeof list === 'object' && list !== null && protocols.some((protocol) => protocol in list);
  return isList ? [] : [`${name} is ${show(list)}, but must be a list. Pass an array.`];
}

function optionProblems(options: unknown, known: string[], check: (options: Unchecked) => string[]): string[] {
  if (isTtl(options)) return ['the options are a Ttl, but must be an object. Write { ttl }.'];
  if (!isObject(options)) return [`the options are ${show(options)}. Pass an object with ${known.join(', ')}.`];
  return [...unknownPropProblems('', options, known), ...check(options)];
}

function recordTtlProblems(ttl: unknown): string[] {
  if (isTtl(ttl) && ttl.isNone) {
    return ["ttl is Ttl.none(), but a record can't opt out of its group's default. Leave ttl out, or pass a long one."];
  }
  return ttl === undefined ? [] : lengthProblems('ttl', ttl);
}

function flagProblems(name: string, value: unknown): string[] {
  return value === undefined || typeof value === 'boolean' ? [] : [`${name} is ${show(value)}. Pass true or false.`];
}
