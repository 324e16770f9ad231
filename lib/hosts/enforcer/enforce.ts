import { targetKey, type EnforcerConfig } from '../../core/enforcer-config';
import { STATE_PREFIX, type EnforcerRequest, type Round, type Run, type RunPlan } from '../../core/enforcer-protocol';
import { groupBy } from '../../core/lists';
import type { StepContext } from '../../engine/step';
import { abandon, advance } from './advance';
import { findTarget } from './begin';
import { JsonBucket } from './json-bucket';
import { releaseIfEnded } from './lock';
import { enforcerOf, type Invocation, type Services } from './run';
import { NEW_STATE, TargetFiles } from './target-files';
import { work } from './worker';

/** Answers one request of the enforcer's state machines. Any request can be sent twice. */
export async function enforce(
  request: EnforcerRequest,
  services: Services,
  time: StepContext & { readonly endsAt: number },
): Promise<RunPlan | Round | void> {
  const invocation = { ...services, ...time, config: await services.deployment.config(request.run.stateMachineArn) };
  if (request.action === 'start-run') {
    const run = { ...request.run, startedAt: new Date(time.clock.now()).toISOString() };
    await forgetRemovedTargets(invocation, run);
    return { run, lists: listsOf(invocation.config) };
  }
  if (request.action === 'finish-run') {
    return services.publish({ Enforcer: enforcerOf(request.run).name }, { RunsFinished: 1 });
  }
  const files = new TargetFiles(invocation, request.target, request.run);
  if (request.action === 'advance') return advance(invocation, files, request.events);
  return request.action === 'work' ? work(invocation, files, request.part) : abandon(invocation, files);
}

/** A group's online store goes before its offline store, so no value is served after its history has gone. */
function listsOf({ targets, functions }: EnforcerConfig): RunPlan['lists'] {
  const offlineLast = targets.toSorted((a, b) => Number(a.store === 'offline') - Number(b.store === 'offline'));
  const lists = groupBy(offlineLast, ({ store, name }) => `${store === 'table' ? 'table' : 'group'}/${name}`);
  return [...lists.values()].map((list) =>
    list.map((target) => ({ target: targetKey(target), functionArn: functions[target.store] ?? '' })),
  );
}

/** A target that is added again later has a new limit, which has to wait. */
async function forgetRemovedTargets(invocation: Invocation, run: Run): Promise<void> {
  const { s3, config } = invocation;
  for await (const keys of new JsonBucket(s3, config.workBucket).list(STATE_PREFIX)) {
    const targets = keys.map((key) => key.slice(STATE_PREFIX.length, -'.json'.length));
    for (const target of targets.filter((key) => !findTarget(config, key))) {
      const files = new TargetFiles(invocation, target, run);
      const found = await files.readState();
      if (found.value?.holder && !(await releaseIfEnded(invocation, target, found.value.holder, found))) continue;
      const state = await files.readState();
      if (state.damage || (state.value?.history.identity !== undefined && !state.value.holder)) {
        await files.replaceState(state, { ...state.value, ...NEW_STATE });
      }
    }
  }
}
