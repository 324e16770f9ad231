// Both are below an Iceberg group's root.

/** Athena needs a place for the result of each statement. It holds no rows. */
export const ATHENA_RESULTS_FOLDER = 'athena-results/';

/** Each of an erasure's temporary Glue tables has a folder with its name here. */
export const IDENTIFIERS_FOLDER = `${ATHENA_RESULTS_FOLDER}identifiers/`;
