import type { CollectionType, Feature, FeatureGroupSchema, FeatureType } from '../core/feature';

/** A `FeatureGroupSchema`, which may also be declared `as const` alone. */
export interface RecordSchema extends Omit<FeatureGroupSchema, 'features'> {
  readonly features: readonly Feature[];
}

/** A `Date`, epoch seconds, or ISO 8601 text with a zone or an offset. */
export type EventTime = Date | number | string;

interface ValueOfType {
  [FeatureType.STRING]: string;
  [FeatureType.INTEGRAL]: number | bigint;
  [FeatureType.FRACTIONAL]: number;
}

type Names<Schema extends RecordSchema> = Schema['features'][number]['name'];
type IdName<Schema extends RecordSchema> = Schema['recordIdentifierFeatureName'];
type TimeName<Schema extends RecordSchema> = Schema['eventTimeFeatureName'];
type OtherNames<Schema extends RecordSchema> = Exclude<Names<Schema>, IdName<Schema> | TimeName<Schema>>;
type AnyValue = ValueOfType[FeatureType];

/** A collection is read as an array. */
interface CollectionOf<Value> {
  read: Value[];
  written: readonly Value[] | ReadonlySet<Value> | (number extends Value ? Float32Array | Float64Array : never);
}
type Direction = keyof CollectionOf<never>;

/** Where the type doesn't say whether a feature is a collection, it may be either. */
type ValueOfFeature<One extends Feature, Way extends Direction> = One extends { collectionType: CollectionType }
  ? CollectionOf<ValueOfType[One['type']]>[Way]
  : ValueOfType[One['type']] | MayBeCollection<One, Way>;
type MayBeCollection<One extends Feature, Way extends Direction> = 'collectionType' extends keyof One
  ? [One['collectionType']] extends [undefined]
    ? never
    : CollectionOf<ValueOfType[One['type']]>[Way]
  : never;
type Values<Schema extends RecordSchema, Way extends Direction> = {
  [One in Schema['features'][number] as One['name']]: ValueOfFeature<One, Way>;
};
type ValueOf<Schema extends RecordSchema, Name, Way extends Direction = 'read'> = Values<Schema, Way>[Name &
  keyof Values<Schema, Way>];
type AnyValueOf<Schema extends RecordSchema, Way extends Direction> =
  AnyValue | ValueOfFeature<Schema['features'][number], Way>;

/** Makes editors and errors show one object with the features' names. */
type Flat<Parts> = { [Name in keyof Parts]: Parts[Name] } & {};

/** The identifier of a schema's records. */
export type RecordId<Schema extends RecordSchema> =
  string extends IdName<Schema> ? AnyValue : ValueOf<Schema, IdName<Schema>>;

/** A record to write. It needs its identifier and event time; any other feature may be absent or null. */
export type RecordInput<Schema extends RecordSchema> =
  string extends Names<Schema>
    ? Record<string, AnyValueOf<Schema, 'written'> | Date | null | undefined>
    : Flat<
        { [Name in IdName<Schema>]: ValueOf<Schema, Name> } & { [Name in TimeName<Schema>]: EventTime } & {
          [Name in OtherNames<Schema>]?: ValueOf<Schema, Name, 'written'> | null | undefined;
        }
      >;

/** The features to change in a record. It needs its identifier, and can't remove a value. */
export type RecordUpdate<Schema extends RecordSchema> =
  string extends Names<Schema>
    ? Record<string, AnyValueOf<Schema, 'written'> | Date | undefined>
    : Flat<
        { [Name in IdName<Schema>]: ValueOf<Schema, Name> } & { [Name in TimeName<Schema>]?: EventTime | undefined } & {
          [Name in OtherNames<Schema>]?: ValueOf<Schema, Name, 'written'> | undefined;
        }
      >;

/** A record to write with `keepExpiry`. */
export interface ExpiringRecord<Schema extends RecordSchema> {
  readonly values: RecordInput<Schema>;
  /** Null or undefined means the group's default TTL. The key itself is required, so that it isn't forgotten. */
  readonly expiresAt: EventTime | null | undefined;
}

/** A record's values as they are read. An Integral is a `bigint` only where a `number` would lose digits. */
export type RecordValues<Schema extends RecordSchema> =
  string extends Names<Schema>
    ? Record<string, AnyValueOf<Schema, 'read'> | undefined>
    : Flat<
        { [Name in IdName<Schema> | TimeName<Schema>]: ValueOf<Schema, Name> } & {
          [Name in OtherNames<Schema>]?: ValueOf<Schema, Name>;
        }
      >;

/** A record that has not expired. */
export interface LiveRecord<Schema extends RecordSchema> {
  readonly values: RecordValues<Schema>;
  /** When the service expires it. Undefined if it was written with no TTL. */
  readonly expiresAt: Date | undefined;
}
