import { createHash } from 'node:crypto';
import { sum } from '../../core/lists';
import { wholeSecond } from '../../engine/work';
import type { ErasureInspection } from '../../operations/erase/job';
import { People } from '../../operations/erase/people';
import { erasureFor, type ErasureSpec } from '../../operations/erase/work-for';
import type { Journal } from '../../operations/retention/journal';
import { placeOf } from '../../reports/wording';
import type { Aws } from '../aws';
import { SEGMENTS } from '../backfill/backfill';
import { runFlow } from '../flow/flow';
import { withCheckpoint } from '../flow/lock';
import { checkChangeOptions, DEFAULT_RATE } from '../flow/options';
import type { Outcome } from '../outcome';
import { createIfMissing, workGroupFor } from '../sweep/offline/work-group';
import { AllStores, type AllProgress } from './all-stores';
import { EraseCheckpoint, type EraseFile, type EraseHeader } from './erase-checkpoint';
import { readIdentifiers, type IdentifierList } from './identifier-file';
import { eraseOutcome, reviewOf, type EraseResult } from './report';
import { openTargets, type TargetOptions } from './targets';

export interface EraseOptions extends TargetOptions {
  readonly ids: string;
  readonly column?: string;
  readonly delete?: boolean;
  readonly yes?: boolean;
  readonly maxDelete?: number;
  readonly rate?: number;
  readonly checkpoint?: string;
  readonly workGroup?: string;
}

interface Opened {
  readonly aws: Aws;
  readonly list: IdentifierList;
  readonly stores: readonly { readonly spec: ErasureSpec; readonly inspection: ErasureInspection }[];
}

const LABELS: Readonly<Record<string, string>> = { find: 'Looking', erase: 'Erasing', check: 'Looking again' };
/** A count writes no journal. */
const NO_JOURNAL = { chunkSize: Infinity } as Journal;

/** Counts what the named groups and tables hold of some people, and if asked erases it. */
export async function erase(options: EraseOptions): Promise<Outcome> {
  checkChangeOptions('--delete', options.delete === true, {
    '--yes': options.yes,
    '--checkpoint': options.checkpoint,
    '--max-delete': options.maxDelete,
    '--work-group': options.workGroup,
  });
  const opened = await open(await readIdentifiers(options.ids, options.column), options);
  const { aws, list, stores } = opened;
  const startedAt = wholeSecond(aws.bestClock.now());
  const erases = stores.map(({ inspection }) => options.delete === true && !inspection.hold);
  if (!options.delete) return runErasure(opened, options, { request: '', startedAt, erases });

  await aws.announceDeletion();
  const wanted = [list.identifiers, stores.map(({ spec, inspection }) => [spec, inspection.identity])];
  const request = createHash('sha256').update(JSON.stringify(wanted)).digest('hex');
  // The name can end up in a log, and the hash of one identifier can be guessed. So it has only the stores.
  const where = createHash('sha256').update(JSON.stringify(wanted[1])).digest('hex').slice(0, 8);
  return withCheckpoint(options.checkpoint ?? `feature-ttl-erase.${where}.jsonl`, 'erase', (file: EraseFile) => {
    const checkpoint = new EraseCheckpoint(file, { request, startedAt, erases });
    return runErasure(opened, options, checkpoint.header, checkpoint);
  });
}

async function open(list: IdentifierList, options: EraseOptions): Promise<Opened> {
  const { aws, specs } = await openTargets(options);
  const stores: Opened['stores'][number][] = [];
  for (const spec of specs) {
    const files = { people: () => new People([]), journal: NO_JOURNAL };
    const inspection = await erasureFor(aws.stores, spec, files).inspect({ clock: aws.clock });
    const [obstacle] = inspection.findings;
    if (obstacle) throw new Error(`${placeOf(spec)}: ${obstacle.text} ${obstacle.fix}`);
    if (spec.store === 'table' && stores.some((one) => one.inspection.identity === inspection.identity)) {
      throw new Error(`The table ${spec.name} is given both by its name and by its ARN. Use one of them each time.`);
    }
    if (!inspection.isAbsent) stores.push({ spec, inspection });
  }
  return { aws, list, stores };
}

function runErasure(
  { aws, list, stores }: Opened,
  options: EraseOptions,
  { startedAt, erases }: EraseHeader,
  checkpoint?: EraseCheckpoint,
): Promise<Outcome> {
  const { yes, maxDelete, rate = DEFAULT_RATE } = options;
  const phases = checkpoint?.phases ?? [];
  const clock = aws.bestClock;
  const workGroup = workGroupFor(aws, options.workGroup);
  // The stores share one index of the identifiers, which can be large.
  const indexes = new Map<string, People>();
  const peopleIn = (attributes: readonly string[]): People => {
    const key = JSON.stringify(attributes);
    if (!indexes.has(key)) indexes.set(key, new People([{ attributes, identifiers: list.identifiers }]));
    return indexes.get(key) as People;
  };
  const all = new AllStores(
    stores.map(({ spec, inspection }, store) => {
      const files = { people: () => peopleIn(spec.attributes), journal: checkpoint?.journalOf(store) ?? NO_JOURNAL };
      const pace = { rate, workers: spec.store === 'table' ? SEGMENTS : 1 };
      const job = { startedAt, erases: erases[store] === true, requests: 1, isResumed: phases.length > 0, ...pace };
      return { work: erasureFor(aws.stores, spec, files, workGroup), job, inspection };
    }),
  );
  const resultOf = (progress: AllProgress): EraseResult => ({
    list,
    startedAt,
    now: clock.now(),
    isDeleting: checkpoint !== undefined,
    isResumed: phases.length > 0,
    stores: all.summarize(progress).stores.map((summary, store) => ({
      ...(stores[store] as Opened['stores'][number]),
      summary,
      erases: erases[store] === true,
    })),
  });
  const [name = '', ...others] = new Set(stores.map(({ spec }) => String(spec.name.split('/').at(-1))));
  const noun = stores[0]?.spec.store === 'table' ? 'table' : 'group';
  const target = others.length > 0 ? { noun: 'command', name: 'erase' } : { noun, name };

  return runFlow<AllProgress>({
    work: all,
    start: all.start(startedAt, phases),
    clock,
    target,
    yes,
    maximum: { flag: '--max-delete', value: maxDelete, noun: 'occurrence' },
    checkpoint: checkpoint && {
      file: checkpoint.file,
      holds: 'identifiers',
      save: (progress) => checkpoint.save(progress),
    },
    meter: (progress) => {
      const { name: phase = '', parts = [] } = { ...progress.phases.at(-1) };
      return { label: String(LABELS[phase]), done: sum(parts, ({ read }) => read) };
    },
    review: (progress) => reviewOf(resultOf(progress), target.name),
    prepare: async () => {
      const needsAthena = stores.some(({ inspection }, store) => erases[store] && inspection.snapshotAgeSeconds);
      if (needsAthena) await createIfMissing(workGroup);
    },
    hasResult: (progress) => progress.phases.some(({ parts }) => parts.some(({ read, isDone }) => isDone || read > 0)),
    outcome: (progress, { complete }) => eraseOutcome(resultOf(progress), complete),
  });
}
