/** The most identifiers in one request. */
export const MAX_IDENTIFIERS = 1_000_000;

/** How the names of the temporary Glue tables start, from which Athena reads identifiers. */
export const IDENTIFIER_TABLE_PREFIX = 'feature_ttl_identifiers_';
