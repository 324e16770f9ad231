import { dateOf } from '../../../core/time';
import { IdentifierTables } from '../../../stores/offline/identifier-tables';
import { icebergLayout } from '../../../stores/offline/layout';
import { newStatements, statementsStep, type Statement, type TableWork } from '../../../stores/offline/run-statements';
import type { Journal } from '../../retention/journal';
import { columnOf, inMonth, removalOf } from '../../retention/offline/statements';
import type { SubjectFeature } from '../group-subjects';
import type { ErasureInspection, ErasurePart, Step } from '../job';
import { positionsIn, unionOfSets } from '../position-set';
import { countedPlaces, partsOf } from '../tally';

/** Has Athena delete the people's rows, and remove the files that no snapshot needs. */
export async function* eraseByStatements(
  work: Omit<TableWork, 'startedAt'>,
  features: readonly SubjectFeature[],
  step: Step<ErasureInspection>,
  journal: Journal,
): AsyncGenerator<ErasurePart> {
  const { context } = step.pipeline;
  const tables = new IdentifierTables(work.clients, work.location, work.table);
  let { part } = step;
  let { statements } = part;
  if (!statements) {
    statements = newStatements(await prepare(tables, work, features, step, journal));
    const beside = { location: work.location, table: work.table };
    yield (part = { ...part, statements, beside, preparedAt: context.clock.now(), savesFirst: true });
  }
  for await (statements of statementsStep(statements, { ...work, startedAt: Number(part.preparedAt) }, context)) {
    yield (part = { ...part, statements, savesFirst: statements.savesFirst });
  }
  if (statements.pending.length > 0) return;
  await tables.removeAll();
  yield { ...part, isDone: true, deletedAt: context.clock.now() };
}

async function prepare(
  tables: IdentifierTables,
  { table, location }: Pick<TableWork, 'table' | 'location'>,
  features: readonly SubjectFeature[],
  step: Step<ErasureInspection>,
  journal: Journal,
): Promise<Statement[]> {
  const layout = icebergLayout(table.eventTimeFeature);
  const spans = [...(await countedPlaces(step, journal))].map((key) => layout.object(key.slice(location.root.length)));
  const months = new Set(spans.map((span) => (typeof span === 'object' ? dateOf(span.start).slice(0, 7) : '')));
  // A file with no date in its path can have rows of any month.
  const ranges = [...months]
    .sort()
    .reverse()
    .map((month) => (month ? [inMonth(table, month)] : []));

  const conditions: string[] = [];
  for (const [column, { name }] of months.size > 0 ? features.entries() : []) {
    const identifiers = foundIdentifiers(step, column);
    if (identifiers.length === 0) continue;
    const isWanted = await tables.create(columnOf(name), identifiers, String(step.job.startedAt));
    conditions.push(...ranges.map((range) => [...range, isWanted].join(' AND ')));
  }
  return removalOf(table, conditions);
}

/** Only those that the bucket already has, so that it learns of nobody else. */
function foundIdentifiers(step: Step<ErasureInspection>, column: number): string[] {
  const { people } = step;
  const found = people.requests.flatMap(({ attributes, identifiers }, request) => {
    if (!attributes.includes(String(people.attributes[column]))) return [];
    const seen = unionOfSets(partsOf(step, 'find').map(({ requests }) => requests[request]?.seen));
    return positionsIn(seen).map((position) => String(identifiers[position]));
  });
  return [...new Set(found)];
}
