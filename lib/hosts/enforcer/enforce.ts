import { erasureKey, targetKey, type EnforcerConfig } from '../../core/enforcer-config';
import { STATE_PREFIX, type EnforcerRequest, type Round, type Run, type RunPlan } from '../../core/enforcer-protocol';
import { groupBy } from '../../core/lists';
import { HOUR_MS } from '../../core/time';
import type { StepContext } from '../../engine/step';
import { abandon, advance } from './advance';
import { findTarget } from './begin';
import { closeRequests } from './erasure/close';
import { readRequests } from './erasure/intake';
import { JsonBucket } from './json-bucket';
import { releaseIfEnded } from './lock';
import { sendMessages } from './messages/send';
import { enforcerOf, type Invocation, type Services } from './run';
import { NEW_STATE, TargetFiles } from './target-files';
import { work } from './worker';

const LONGEST_WAIT_FOR_STACK_MS = 3 * HOUR_MS;

/** Answers one request of the enforcer's state machines. Any request can be sent twice. */
export async function enforce(
  request: EnforcerRequest,
  services: Services,
  time: StepContext & { readonly endsAt: number },
): Promise<RunPlan | Round | void> {
  const invocation = { ...services, ...time, config: await services.deployment.config(request.run.stateMachineArn) };
  if (request.action === 'start-run') {
    const run = { ...request.run, startedAt: new Date(time.clock.now()).toISOString() };
    const mustWait = await mustWaitForStack(invocation, request.since);
    if (!mustWait) await forgetRemovedTargets(invocation, run);
    return { mustWait, run, lists: listsOf(invocation.config) };
  }
  if (request.action === 'finish-run') {
    // A run whose message is refused has not finished, so that the alarm tells someone.
    const targets = (request.lists ?? []).flat().map(({ target }) => target);
    await sendMessages(invocation, request.run, targets);
    return services.publish({ Enforcer: enforcerOf(request.run).name }, { RunsFinished: 1 });
  }
  if (!('target' in request)) {
    return (request.action === 'read-requests' ? readRequests : closeRequests)(invocation, request.run);
  }
  const files = new TargetFiles(invocation, request.target, request.run);
  if (request.action === 'advance') return advance(invocation, files, request.events);
  return request.action === 'work' ? work(invocation, files, request.part) : abandon(invocation, files);
}

/** A pipeline that deploys at the run's time each day must not keep every run from its work. */
async function mustWaitForStack({ deployment, config, clock }: Invocation, since = ''): Promise<boolean> {
  const longestMs = Math.min(config.intervalSeconds * 500, LONGEST_WAIT_FOR_STACK_MS);
  if (config.mode !== 'ENFORCE' || !(clock.now() < Date.parse(since) + longestMs)) return false;
  // Each target reads the status again, and reports a failure.
  return (await deployment.stackFinding(config).catch(() => undefined))?.rule === 'stack-busy';
}

/**
 * A group's online store goes before its offline store, so no value is served after its history has gone. Erasures go
 * first, so that no scan writes an erased identifier to a due list.
 */
function listsOf({ targets, functions, erasure }: EnforcerConfig): RunPlan['lists'] {
  const offlineLast = <Target extends { store: string }>(all: readonly Target[] = []): Target[] =>
    all.toSorted((a, b) => Number(a.store === 'offline') - Number(b.store === 'offline'));
  const entries = [
    ...offlineLast(erasure?.targets).map((one) => ({ ...one, key: erasureKey(one), arn: erasure?.functionArn })),
    ...offlineLast(targets).map((one) => ({ ...one, key: targetKey(one), arn: functions[one.store] })),
  ];
  const lists = groupBy(entries, ({ store, name }) => `${store === 'table' ? 'table' : 'group'}/${name}`);
  return [...lists.values()].map((list) => list.map(({ key, arn = '' }) => ({ target: key, functionArn: arn })));
}

/** A target that is added again later has a new limit, which has to wait. */
async function forgetRemovedTargets(invocation: Invocation, run: Run): Promise<void> {
  const { s3, config } = invocation;
  for await (const keys of new JsonBucket(s3, config.workBucket).list(STATE_PREFIX)) {
    const targets = keys
      .filter((key) => /^[^/]+\/(online|offline|table)\//.test(key))
      .map((key) => key.slice(STATE_PREFIX.length, -'.json'.length));
    for (const target of targets.filter((key) => !findTarget(config, key))) {
      const files = new TargetFiles(invocation, target, run);
      const found = await files.readState();
      if (found.value?.holder && !(await releaseIfEnded(invocation, target, found.value.holder, found))) continue;
      const state = await files.readState();
      if (state.damage || (state.value?.history.identity !== undefined && !state.value.holder)) {
        await files.removeDueLists(Infinity);
        // It may still be a target for erasures, which wait after a hold.
        const history = { heldAt: state.value?.history.heldAt };
        await files.replaceState(state, { ...state.value, ...NEW_STATE, history, outcome: undefined });
      }
    }
  }
}
