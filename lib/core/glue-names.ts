import { hasLineBreak, NO_TOKENS, show, textProblems, type IsToken } from './problems';
import { policyTextProblems } from './store-rules';

/** The only catalog in which SageMaker creates a table. */
export const DEFAULT_CATALOG = 'AwsDataCatalog';

const MAX_NAME_LENGTH = 255;
const MAX_NEW_TABLE_NAME_LENGTH = 252;
const NEW_NAME = /^[a-z_][a-z0-9_]*$/;
/** SageMaker's own name for a table is the group's name and its creation time. Older groups have hyphens in it. */
const NAME_FROM_SAGEMAKER = /^[\w-]+[_-]\d{10}$/;

/** The names of a Glue table, as plain JavaScript may pass them. */
export interface GlueNames {
  readonly catalog?: unknown;
  readonly database?: unknown;
  readonly tableName?: unknown;
}

/**
 * Everything about the names of an offline store's Glue table that SageMaker would refuse.
 *
 * @param createsTable false for a table that the user manages, whose names have fewer rules
 */
export function glueNameProblems(
  prop: string,
  { catalog, database, tableName = '' }: GlueNames,
  createsTable: boolean,
  isToken: IsToken = NO_TOKENS,
): string[] {
  return Object.entries({ catalog, database, tableName }).flatMap(([part, name]) => {
    const path = `${prop}.${part}`;
    if (name === '') return [`${path} is missing or empty. Give a name.`];
    const problems = textProblems(path, name, MAX_NAME_LENGTH, isToken);
    if (problems.length > 0 || typeof name !== 'string' || isToken(name)) return problems;
    if (hasLineBreak(name)) return [`${path} ${show(name)} has a line break. Remove it.`];
    const problem = createsTable ? newNameProblem(part, name) : undefined;
    return problem
      ? [`${path} ${show(name)} ${problem} If you manage the table, set disableGlueTableCreation.`]
      : policyTextProblems(path, name);
  });
}

function newNameProblem(part: string, name: string): string | undefined {
  if (part === 'catalog') {
    return name === DEFAULT_CATALOG ? undefined : `must be "${DEFAULT_CATALOG}" when SageMaker creates the table.`;
  }
  if (part === 'tableName' && name.length > MAX_NEW_TABLE_NAME_LENGTH) {
    return `has ${name.length} characters, but at most ${MAX_NEW_TABLE_NAME_LENGTH} are allowed. Shorten it.`;
  }
  if (NEW_NAME.test(name) || (part === 'tableName' && NAME_FROM_SAGEMAKER.test(name))) return undefined;
  const suggestion = name
    .trim()
    .toLowerCase()
    .replace(/\W+/g, '_')
    .replace(/^(?=\d|$)/, '_');
  return (
    'must be lower-case letters, digits and underscores, and must not start with a digit. ' +
    `Use a name such as ${show(suggestion)}.`
  );
}
