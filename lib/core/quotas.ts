/** How many feature groups AWS creates at a time in one account and region. */
export const MAX_PARALLEL_CREATIONS = 4;

/** The most features that one `UpdateFeatureGroup` call adds. */
export const MAX_FEATURE_ADDITIONS = 100;

/** The calls a second that one account and region may make. `ListRecords` and `BatchGetRecord` each have the first. */
export const MAX_BATCH_READS = 500;
export const MAX_DELETIONS = 10_000;
