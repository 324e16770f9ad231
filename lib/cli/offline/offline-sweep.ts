import { GlueClient } from '@aws-sdk/client-glue';
import { S3Client } from '@aws-sdk/client-s3';
import { messageOf } from '../../core/finding';
import type { Ttl } from '../../core/ttl';
import { OFFLINE_MESSAGES } from '../../operations/offline/messages';
import { OfflineRetention } from '../../operations/offline/offline-store';
import type { OfflinePart, OfflineProgress } from '../../operations/offline/summary';
import type { Phase } from '../../operations/retention/store';
import type { AwsOptions } from '../aws';
import { explain } from '../errors';
import { openGroup } from '../live-group';
import { Exit, type Outcome } from '../outcome';
import { withProgress } from '../progress';
import { confirm } from '../resumable/confirm';
import { withInterruption } from '../resumable/interruption';
import { checkChangeOptions } from '../resumable/options';
import { awsClock, StepRunner } from '../resumable/step-runner';
import { count, formatNumber } from '../terminal';
import { findWaitingLimit } from '../waiting-limit';
import { outcomeOf, question, type OfflineResult } from './report';
import { createIfMissing, workGroupFor } from './work-group';

export interface OfflineSweepOptions extends AwsOptions {
  readonly olderThan?: Ttl;
  readonly delete?: boolean;
  readonly yes?: boolean;
  readonly maxDelete?: number;
  readonly workGroup?: string;
  readonly rate?: number;
  readonly checkpoint?: string;
}

/** Short, so that the progress line moves. */
const STEP_MS = 1_000;

/** Counts the history in a group's offline store that is older than a limit, and if asked deletes it. */
export async function sweepOffline(nameOrArn: string, options: OfflineSweepOptions): Promise<Outcome> {
  const limit = checkOptions(options);
  const { aws, group } = await openGroup(nameOrArn, options);
  const { FeatureGroupName: name } = group;
  if (!group.OfflineStoreConfig) throw new Error(`${name} has no offline store. Leave out --offline.`);
  if (options.delete) await aws.announceDeletion(group.FeatureGroupArn);

  const workGroup = workGroupFor(aws, options.workGroup);
  const clients = { sagemaker: aws.sagemaker, s3: aws.client(S3Client), glue: aws.client(GlueClient) };
  const store = new OfflineRetention(clients, group.foundAs, workGroup);
  const inspection = await store.inspect();
  const { history } = inspection;
  if (!history) {
    const messages = inspection.findings.map((finding) => messageOf(OFFLINE_MESSAGES, finding));
    throw new Error(messages.flatMap(({ text, fix }) => [text, fix]).join(' '));
  }

  const waiting = options.delete ? await findWaitingLimit(aws, 'offline', name, group.FeatureGroupArn) : undefined;
  const notes = waiting?.note ? [`${waiting.note} This sweep does not wait for it.`] : [];

  const clock = awsClock(aws);
  const limitSeconds = limit.toSeconds();
  const startedAt = Math.floor(clock.now() / 1_000) * 1_000;
  const enforcedSeconds = options.delete ? limitSeconds : undefined;
  const job = { startedAt, limitSeconds, enforcedSeconds, mayRepair: false, scans: true, rate: Infinity, workers: 1 };
  let progress: OfflineProgress = { job, inspection, phases: [] };
  const result = (): OfflineResult => ({ group, history, limit, job, notes, summary: store.summarize(progress) });

  return withInterruption(async (signal) => {
    const runner = new StepRunner(clock, signal);
    try {
      for (let phase = store.nextPhase(progress); phase; phase = store.nextPhase(progress)) {
        if (phase.makesChanges) {
          checkMaximum(result(), options);
          if (!options.yes && !(await confirm(question(result()), name, signal))) {
            const text = "That is not the group's name, so this run deleted nothing.";
            return { exit: Exit.FINDINGS, json: { ...outcomeOf(result()).json, complete: false }, text };
          }
          if (history.format === 'Iceberg') await createIfMissing(workGroup);
        }
        await runPhase(store, phase, progress, runner, (next) => (progress = next));
      }
      return outcomeOf(result());
    } catch (error) {
      const [part] = progress.phases.at(-1)?.parts ?? [];
      if (!part || (progress.phases.length === 1 && !part.isDone)) throw error;
      // If this fails too, the statement only finishes what the user has agreed to.
      await store.cancel(part).catch(() => undefined);
      const hint = progress.phases.length > 1 ? ' Run the same command again to go on.' : '';
      return outcomeOf(result(), explain(error) + hint);
    }
  });
}

function checkOptions(options: OfflineSweepOptions): Ttl {
  const { olderThan, rate, checkpoint } = options;
  if (!olderThan) {
    throw new Error(
      "--offline needs the age limit, such as --older-than 90d. A group's TTL says nothing about its history.",
    );
  }
  if (rate !== undefined) throw new Error('--rate is for the online store. Leave it out with --offline.');
  if (checkpoint !== undefined) {
    throw new Error('--offline needs no --checkpoint: a second run finds only what is left. Leave it out.');
  }
  const dependents = { '--yes': options.yes, '--max-delete': options.maxDelete, '--work-group': options.workGroup };
  checkChangeOptions('--delete', options.delete === true, dependents);
  return olderThan;
}

function checkMaximum({ summary }: OfflineResult, { maxDelete = Infinity }: OfflineSweepOptions): void {
  const old = summary.figures?.backlog ?? 0;
  if (old <= maxDelete) return;
  throw new Error(
    `The sweep found ${count(old, 'old object')}, but --max-delete is ${formatNumber(maxDelete)}, so this run ` +
      'deleted nothing. Check the age limit, or raise --max-delete.',
  );
}

async function runPhase(
  store: OfflineRetention,
  phase: Phase<OfflinePart>,
  before: OfflineProgress,
  runner: StepRunner,
  onProgress: (progress: OfflineProgress) => void,
): Promise<void> {
  const withPart = (part: OfflinePart): OfflineProgress => ({
    ...before,
    phases: [...before.phases, { ...phase, parts: [part] }],
  });
  for (const start of phase.parts) {
    onProgress(withPart(start));
    const total = start.kind === 'statements' ? start.pending.length : undefined;
    await withProgress(LABELS[start.kind], total, (setDone) =>
      runner.run(start, {
        step: (part, context) =>
          store.step(part, withPart(part), { ...context, deadline: context.clock.now() + STEP_MS }),
        onState: (part) => {
          onProgress(withPart(part));
          if (part.kind === 'statements') setDone((total ?? 0) - part.pending.length);
          else setDone(part.kind === 'count' ? part.tally.old + part.tally.young : part.deleted);
        },
      }),
    );
  }
}

const LABELS: Readonly<Record<OfflinePart['kind'], string>> = {
  count: 'Objects listed',
  'delete-folders': 'Objects deleted',
  statements: 'Athena statements',
};
