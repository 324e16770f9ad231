import { FeatureType, type Feature } from './feature';
import { NO_TOKENS, show, textProblems, type IsToken } from './problems';
import { listSome } from './words';

const MAX_DESCRIPTION_LENGTH = 128;
const MAX_CAPACITY = 40_000;
/** An S3 URI has 1,024 characters, of which the scheme and the bucket take up to 69. */
const MAX_PREFIX_LENGTH = 955;
const OUTSIDE_POLICY = /[^\x20-\xff]/u;

/** Where the online store keeps its records. */
export enum StorageType {
  /** The durable, managed tier. */
  STANDARD = 'Standard',
  /** The standard tier with `UpdateRecord`. A standard group upgrades to it in place, and can't go back. */
  STANDARD_V2 = 'Standard_V2',
  /** The low-latency tier, which has lists, sets and vectors. It takes no offline store, customer key or provisioned throughput. */
  IN_MEMORY = 'InMemory',
}

/** The format of the offline store's table. */
export enum TableFormat {
  /** A Hive-style Glue table. */
  GLUE = 'Glue',
  /** An Apache Iceberg table, which can be compacted and have rows deleted. It needs a String event time. */
  ICEBERG = 'Iceberg',
}

/** The settings of a group that constrain each other. */
export interface StoreSettings {
  readonly storageType: unknown;
  readonly hasOnlineKey: boolean;
  readonly isProvisioned: boolean;
  readonly features: readonly Feature[];
  readonly eventTimeFeatureName: unknown;
  readonly offlineStore?: { readonly tableFormat: unknown; readonly createsTable: boolean };
}

/** The combinations of settings that SageMaker refuses. */
export function storeProblems({ offlineStore, features, ...settings }: StoreSettings): string[] {
  const collections = features.filter((one) => one.collectionType).map(({ name }) => name);
  const problems: string[] = [];
  if (settings.storageType === StorageType.IN_MEMORY) {
    const refuse = (what: string): number =>
      problems.push(`storageType is InMemory, which takes no ${what}. Remove that, or use StorageType.STANDARD.`);
    if (offlineStore) refuse('offlineStore');
    if (settings.hasOnlineKey) refuse('encryptionKey');
    if (settings.isProvisioned) refuse('provisioned throughput');
  } else if (collections.length > 0) {
    problems.push(
      `features has collections (${listSome(collections)}), which only the InMemory tier supports. Set ` +
        'storageType to StorageType.IN_MEMORY, or store them as text, such as JSON, in a plain FeatureType.STRING.',
    );
  }
  if (offlineStore?.tableFormat === TableFormat.ICEBERG) {
    const refuse = (why: string): number =>
      problems.push(`offlineStore.tableFormat is Iceberg, which ${why}, or use TableFormat.GLUE.`);
    if (features.find(({ name }) => name === settings.eventTimeFeatureName)?.type === FeatureType.FRACTIONAL) {
      refuse('needs a String event time, not a Fractional one. Change its type');
    }
    if (!offlineStore.createsTable) refuse('needs SageMaker to create the table. Remove disableGlueTableCreation');
  }
  return problems;
}

/** Problems with a group's optional description. */
export function descriptionProblems(prop: string, text: unknown, isToken: IsToken = NO_TOKENS): string[] {
  return textProblems(prop, text, MAX_DESCRIPTION_LENGTH, isToken);
}

/** Problems with a number of provisioned capacity units. */
export function capacityProblems(prop: string, units: unknown, isToken: IsToken = NO_TOKENS): string[] {
  return isToken(units) || (Number.isInteger(units) && Number(units) >= 1 && Number(units) <= MAX_CAPACITY)
    ? []
    : [`${prop} is ${show(units)}. Use a whole number from 1 to ${MAX_CAPACITY}.`];
}

/** Problems with the optional folder of an offline store. */
export function prefixProblems(prop: string, prefix: unknown, isToken: IsToken = NO_TOKENS): string[] {
  const problems = textProblems(prop, prefix, MAX_PREFIX_LENGTH, isToken);
  if (typeof prefix !== 'string') return problems;
  if (/^s3:\/\//i.test(prefix.trim())) {
    problems.push(`${prop} ${show(prefix)} is a URI. Give only the folder, and the bucket as offlineStore.bucket.`);
  }
  return [...problems, ...policyTextProblems(prop, prefix.trim())];
}

/** Whether an IAM policy can hold the text. It has only the characters of Latin-1. */
export function fitsPolicy(text: string): boolean {
  return !OUTSIDE_POLICY.test(text);
}

/** Problems with text that becomes part of an IAM policy. */
export function policyTextProblems(prop: string, text: unknown): string[] {
  const code = typeof text === 'string' ? OUTSIDE_POLICY.exec(text)?.[0].codePointAt(0) : undefined;
  if (code === undefined) return [];
  return [
    `${prop} ${show(text)} has the character U+${code.toString(16).toUpperCase().padStart(4, '0')}, which an IAM ` +
      "policy can't name. Use only printable Latin-1 characters, such as a-z, 0-9, - and _.",
  ];
}
