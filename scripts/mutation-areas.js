const RETENTION = 'operations/retention';
const ERASE = 'operations/erase';
const ENFORCER = 'hosts/enforcer';

/** The code that deletes data, sets a TTL, or decides whether either may happen or has happened, and its tests. */
const AREAS = {
  engine: { files: ['engine/!(rules)'], tests: ['engine/*', 'operations/online-{deletion,scan}'] },
  advance: { files: [`${ENFORCER}/advance`], tests: ['hosts/*'] },
  lock: { files: [`${ENFORCER}/lock`], tests: ['hosts/*'] },
  finish: { files: [`${ENFORCER}/{finish,judge,retention}`], tests: ['hosts/*'] },
  'waiting-period': { files: [`${ENFORCER}/{scans,waiting-period}`], tests: ['hosts/*'] },
  enforcer: {
    files: [`${ENFORCER}/{begin,deployed-limits,deployment,enforce,history,quota-share,target-files,worker}`],
    tests: ['hosts/*'],
  },
  holds: {
    files: [
      'core/legal-hold',
      'stores/holds',
      'stores/table/tags',
      'reports/held',
      'cli/flow/holds',
      'cli/plan/rules/holds',
    ],
    tests: ['{contract,enforcer,hosts,operations}/holds', 'cli/plan-holds'],
  },
  'legal-hold': { files: ['legal-hold/*'], tests: ['legal-hold/*'] },
  'online-summary': {
    files: [`${RETENTION}/online/summary`, 'reports/target-report'],
    tests: ['operations/online-summary'],
  },
  'offline-summary': { files: [`${RETENTION}/offline/summary`], tests: ['operations/offline-*'] },
  'table-summary': { files: [`${RETENTION}/table/summary`], tests: ['operations/table-{inspect,steps,summary}'] },
  flow: { files: ['cli/flow/!(holds)'], tests: ['flow/{checkpoint,finding-list,flow,options}'] },
  online: {
    files: [`${RETENTION}/online/{ages,delete-record,deletion,phases,scan,work}`, 'stores/online/online-records'],
    tests: ['operations/online-*'],
  },
  offline: {
    files: [
      `${RETENTION}/offline/{delete-folders,statements,work}`,
      'stores/offline/{iceberg-metadata,iceberg-table,layout,location,manifests,run-statements,versions,walk}',
    ],
    tests: ['operations/offline-*'],
  },
  table: {
    files: [
      `${RETENTION}/table/{item-rules,phases,segment-step,write-rules}`,
      'stores/table/{item-attributes,item-time,requests}',
    ],
    tests: ['operations/table-*'],
  },
  reconcile: {
    files: ['operations/reconcile/{decide,step,waiting}'],
    tests: ['operations/reconcile-*', 'lambda/extensions'],
  },
  client: {
    files: ['runtime/{deletes,kept-expiry,listings,unknown-features,updates}'],
    tests: ['runtime/{client,copies,deletes,unknown-features,updates}'],
  },
  'erase-delete': {
    files: [`${ERASE}/{offline/rewrite-file,online-delete,table}`],
    tests: ['erase/{online,table,glue-format}{,-*}'],
  },
  erase: {
    files: [`${ERASE}/!(online-delete|rules|table)`, 'stores/table/subject-items'],
    tests: ['erase/{online,table,glue-format,iceberg,steps,summary}{,-*}'],
  },
  'erase-offline': {
    files: [`${ERASE}/offline/!(rewrite-file)`, 'stores/offline/{identifier-tables,manifest-bounds,objects}'],
    tests: ['erase/{glue-format,iceberg,offline}{,-*}'],
  },
  'erase-requests': {
    files: [`${ENFORCER}/erasure/!(rules)`, `${ENFORCER}/messages/erasure-draft`],
    tests: ['hosts/erasure/*'],
  },
  'erase-ids': { files: ['cli/erase/identifier-file'], tests: ['erase/identifier-file'] },
  parquet: { files: ['stores/offline/parquet/*'], tests: ['operations/parquet-!(properties)'] },
};

module.exports = { AREAS };
