/** The type of a feature's values. */
export enum FeatureType {
  /** Text. */
  STRING = 'String',
  /** A 64-bit signed integer. */
  INTEGRAL = 'Integral',
  /** A 64-bit floating-point number. */
  FRACTIONAL = 'Fractional',
}

/** How a feature holds several values of its type. Only the in-memory tier has collections. */
export enum CollectionType {
  /** Any number of values, in order. */
  LIST = 'List',
  /** Any number of different values, in no order. */
  SET = 'Set',
  /** Exactly `dimension` Fractional values, such as an embedding. A group can have one vector. */
  VECTOR = 'Vector',
}

/** One column of a feature group. A deployed feature can be neither removed nor given another type. */
export interface Feature {
  /** 1 to 64 letters, digits, hyphens and underscores, starting and ending with a letter or digit. */
  readonly name: string;

  /** The type of its values. */
  readonly type: FeatureType;

  /**
   * Makes it a list, a set or a vector of such values. The group needs `StorageType.IN_MEMORY`.
   *
   * @default - it holds one value
   */
  readonly collectionType?: CollectionType;

  /**
   * The number of values in a vector, from 1 to 8,192.
   *
   * @default - none. A vector must have it, and no other feature may
   */
  readonly dimension?: number;

  /**
   * What the feature means, in at most 255 characters. SageMaker shows and searches it.
   *
   * @default - the description is left to others
   */
  readonly description?: string;

  /**
   * Up to 25 searchable key-value pairs.
   *
   * @default - no parameters; those set by others are left alone
   */
  readonly parameters?: Record<string, string>;
}

/** The shape of a feature group's records. One such object serves both the construct and the client. */
export interface FeatureGroupSchema {
  /** 1 to 2,500 features, in any order. More can be added in place. */
  readonly features: Feature[];

  /** The feature that identifies a record. It can't change after the first deployment. */
  readonly recordIdentifierFeatureName: string;

  /**
   * The feature that holds a record's event time, from which its TTL counts.
   *
   * It is a String (ISO 8601) or Fractional (epoch seconds), and can't change after the first deployment.
   */
  readonly eventTimeFeatureName: string;
}
