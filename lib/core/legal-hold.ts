/** A tag on a group or a table whose key starts with this is a legal hold. The rest of the key is its reference. */
export const HOLD_TAG_PREFIX = 'cdk-feature-store-ttl:hold:';

/** Why this package may change nothing in a group or a table. */
export interface Hold {
  /** Sorted. Empty if the tags could not be read, which counts as a hold. */
  readonly references: readonly string[];
  /** The action that was denied, if the tags could not be read. */
  readonly deniedAction?: string;
}

export function holdIn(tagKeys: Iterable<string>): Hold | undefined {
  const keys = [...tagKeys].filter((key) => key.startsWith(HOLD_TAG_PREFIX));
  return keys.length > 0 ? { references: keys.map((key) => key.slice(HOLD_TAG_PREFIX.length)).sort() } : undefined;
}
