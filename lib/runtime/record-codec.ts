import type { FeatureValue as ReceivedValue } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { formatEventTime, readEventTime, readStoredEventTime } from '../core/event-time';
import { FeatureType, type Feature } from '../core/feature';
import { describeType } from '../core/feature-definition';
import { isObject, show } from '../core/problems';
import { identifierProblems, lineBreakProblems, recordSizeProblems, type FeatureText } from '../core/record-rules';
import { readCollection, writeCollection } from './collection-values';
import { isAbsent, readValue, writeValue, type FeatureValue, type Written } from './feature-values';
import { faultOf } from './batch-error';
import { inheritedGetters, readMember } from './object-members';
import type { FeatureGroupClientOptions } from './options';
import type { RecordSchema } from './record-types';
import type { UnknownFeatures } from './unknown-features';

/** A client's options with their defaults filled in, and its schema's codec. */
export interface ClientSettings extends Required<Omit<FeatureGroupClientOptions, 'groupTtl'>> {
  readonly groupTtl: FeatureGroupClientOptions['groupTtl'];
  readonly now: () => Date;
  readonly codec: RecordCodec;
  readonly unknownFeatures: UnknownFeatures;
}

/** A record in the API's form. It is complete only if encoding added no problems. */
export interface EncodedRecord {
  readonly id: string;
  /** NaN for an update that has none. */
  readonly eventTimeMs: number;
  readonly record: FeatureText[];
}

const FINER_THAN_MILLISECONDS = /\.\d{3}0*[1-9]\d*Z?$/;

type ReadValue = FeatureValue | FeatureValue[];

/** Converts between a schema's values and the API's text. Each method adds what is wrong to `problems`. */
export class RecordCodec {
  public readonly timeName: string;

  private readonly features: ReadonlyMap<string, Feature>;
  private readonly idName: string;
  /** Features such as `constructor`, whose names every object has. */
  private readonly builtInNames: readonly string[];

  public constructor(schema: RecordSchema) {
    this.features = new Map(
      schema.features.map(({ name, type, collectionType, dimension }) => [
        name,
        { name, type, collectionType, dimension },
      ]),
    );
    this.idName = schema.recordIdentifierFeatureName;
    this.timeName = schema.eventTimeFeatureName;
    this.builtInNames = [...this.features.keys()].filter((name) => name in Object.prototype);
  }

  /** An update has only the features that change, so it needs no event time, and leaves out the identifier. */
  public encode(input: unknown, problems: string[], call: 'put' | 'update' = 'put'): EncodedRecord {
    if (!isObject(input)) {
      const needed = call === 'put' ? this.timeName : 'the features to change';
      problems.push(`the record is ${show(input)}. Pass an object with ${this.idName} and ${needed}.`);
      return { id: '', eventTimeMs: NaN, record: [] };
    }
    const values = this.readFeatures(input, problems);
    const id = this.encodeId(values.get(this.idName), problems);
    const record: FeatureText[] = call === 'put' ? [{ FeatureName: this.idName, ValueAsString: id }] : [];
    let eventTimeMs = NaN;
    if (call === 'put' || values.has(this.timeName)) {
      const time = this.encodeTime(this.timeName, values.get(this.timeName), problems);
      record.push({ FeatureName: this.timeName, ValueAsString: time.text });
      eventTimeMs = time.epochMs;
    }
    problems.push(...lineBreakProblems(this.idName, id));
    for (const [name, value] of values) {
      if (name === this.idName || name === this.timeName) continue;
      const encoded = encodeValue(this.features.get(name) as Feature, value, problems);
      if (encoded) record.push(encoded);
      else if (call === 'update') {
        problems.push(`${name} is ${show(value)}, but an update can't remove a value. Leave it out, or use put().`);
      }
    }
    problems.push(...this.unknownMemberProblems(input), ...recordSizeProblems(record));
    return { id, eventTimeMs, record };
  }

  public encodeId(id: unknown, problems: string[]): string {
    const written = id == null ? undefined : writeValue(id, this.typeOf(this.idName));
    if (typeof written !== 'object') problems.push(...identifierProblems(this.idName, written));
    return textOf(this.idName, id, written ?? '', problems);
  }

  public encodeTime(name: string, value: unknown, problems: string[]): { text: string; epochMs: number } {
    const time = readEventTime(value);
    if ('problem' in time) return { text: textOf(name, value, time, problems), epochMs: NaN };
    return { text: formatEventTime(time.epochMs, this.typeOf(this.timeName)), epochMs: time.epochMs };
  }

  /** Leaves out features that the schema doesn't know, so that adding one to the group breaks no reader. */
  public decode(record: readonly ReceivedValue[], problems: string[]): Record<string, ReadValue> {
    const values: Record<string, ReadValue> = {};
    for (const { FeatureName: name = '', ValueAsString: text, ValueAsStringList: list } of record) {
      const feature = this.features.get(name);
      if (!feature || (text ?? list) == null) continue;
      const value = decodeValue(feature, text, list);
      if (value === undefined) problems.push(mismatch(name, text ?? list, describeType(feature)));
      else values[name] = value;
    }
    for (const name of this.builtInNames.filter((one) => !Object.hasOwn(values, one))) {
      Object.defineProperty(values, name, { value: undefined, writable: true, configurable: true });
    }
    return values;
  }

  /** The stored features that `decode` leaves out. */
  public unknownIn(record: readonly ReceivedValue[]): FeatureText[] {
    return record
      .filter(
        (one) => !this.features.has(one.FeatureName ?? '') && (one.ValueAsString ?? one.ValueAsStringList) != null,
      )
      .map(({ FeatureName = '', ValueAsString, ValueAsStringList }) =>
        ValueAsString == null ? { FeatureName, ValueAsStringList } : { FeatureName, ValueAsString },
      );
  }

  public decodeId(text: string, problems: string[]): ReadValue | undefined {
    return this.decode([{ FeatureName: this.idName, ValueAsString: text }], problems)[this.idName];
  }

  /** A stored record's event time, in epoch milliseconds. */
  public eventTimeOf(record: readonly ReceivedValue[], problems: string[]): number {
    const type = this.typeOf(this.timeName);
    const text = findText(record, this.timeName);
    const epochMs = readStoredEventTime(text ?? '', type);
    if (epochMs === undefined) problems.push(mismatch(this.timeName, text, `${type} event time`));
    return epochMs ?? NaN;
  }

  /** The features to send, with the stored event time if only our cutting of decimals would make theirs older. */
  public withStoredTime({ record, eventTimeMs }: EncodedRecord, stored: readonly ReceivedValue[]): FeatureText[] {
    const text = findText(stored, this.timeName) ?? '';
    const type = this.typeOf(this.timeName);
    const epochMs = FINER_THAN_MILLISECONDS.test(text) ? readStoredEventTime(text, type) : undefined;
    if (epochMs === undefined || eventTimeMs < epochMs) return record;
    if (formatEventTime(epochMs, type) !== findText(record, this.timeName)) return record;
    return record.map((one) => (one.FeatureName === this.timeName ? { ...one, ValueAsString: text } : one));
  }

  /** The identifier in a record that the service sent back. */
  public idOf(record: readonly ReceivedValue[] = []): string | undefined {
    return findText(record, this.idName);
  }

  private typeOf(name: string): FeatureType {
    return this.features.get(name)?.type ?? FeatureType.STRING;
  }

  /** Asks for each feature by name, since a put erases whatever it leaves out and a getter is not listed as a key. */
  private readFeatures(input: object, problems: string[]): Map<string, unknown> {
    const values = new Map<string, unknown>();
    for (const name of this.features.keys()) {
      try {
        const value = readMember(input, name);
        if (value !== undefined) values.set(name, value);
      } catch (error) {
        problems.push(`${name} can't be read, because its getter threw: ${faultOf(error).message}`);
      }
    }
    return values;
  }

  /** A class whose getters are features may have other members. There, only a misspelled feature is a problem. */
  private unknownMemberProblems(input: object): string[] {
    const getters = inheritedGetters(input);
    const hasFeatureGetters = getters.some((name) => this.features.has(name));
    const unknown = [...Object.keys(input), ...getters].filter((name) => !this.features.has(name));
    return unknown.flatMap((name) => {
      const similar = [...this.features.keys()].find((known) => lettersAndDigits(known) === lettersAndDigits(name));
      const isMisspelled = similar !== undefined && !(similar in input);
      if ((hasFeatureGetters || getters.includes(name)) && !isMisspelled) return [];
      const value = Object.getOwnPropertyDescriptor(input, name)?.value as unknown;
      const fix = similar ? `Write ${show(similar)}.` : 'Remove it, or add it to the schema.';
      return [`${show(name)} ${value === undefined ? '' : `(${show(value)}) `}is not a feature. ${fix}`];
    });
  }
}

/** Undefined if there is no value to write. */
function encodeValue(feature: Feature, value: unknown, problems: string[]): FeatureText | undefined {
  const { name, type, collectionType } = feature;
  if (isAbsent(value, type)) return undefined;
  if (collectionType) return { FeatureName: name, ValueAsStringList: writeCollection(feature, value, problems) };
  const text = textOf(name, value, withAdviceForNone(writeValue(value, type)), problems);
  problems.push(...lineBreakProblems(name, text));
  return { FeatureName: name, ValueAsString: text };
}

/** Only a whole feature can have no value: not the identifier, and not an element. */
function withAdviceForNone(written: Written): Written {
  return typeof written === 'object' && written.mayMeanNone
    ? { problem: `${written.problem} If there is no value, leave it out.` }
    : written;
}

/** Undefined if the stored value is not of the feature's type. */
function decodeValue(
  { type, collectionType, dimension }: Feature,
  text?: string,
  list?: string[],
): ReadValue | undefined {
  if (!collectionType) return text == null ? undefined : readValue(text, type);
  return list && list.length === (dimension ?? list.length) ? readCollection(list, type) : undefined;
}

function textOf(name: string, value: unknown, written: Written, problems: string[]): string {
  if (typeof written === 'string') return written;
  problems.push(`${name} is ${value == null ? 'missing' : show(value)}, ${written.problem}`);
  return '';
}

function lettersAndDigits(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}

function findText(record: readonly ReceivedValue[], name: string): string | undefined {
  return record.find(({ FeatureName }) => FeatureName === name)?.ValueAsString;
}

function mismatch(name: string, stored: unknown, type: string): string {
  return `${name} is stored as ${show(stored)}, which is not a valid ${type} value. Make the schema match the live group.`;
}
