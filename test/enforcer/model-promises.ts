import { enforcerFindings } from '../../lib/cli/plan/rules/enforcers';
import type { EnforcerConfig } from '../../lib/core/enforcer-config';
import type { Report, StoreKind } from '../../lib/core/report';
import { DAY } from './account';

export const WAITING_PERIOD = 3 * DAY;
/** A step lasts a minute, and the calls in progress may take a little more. */
export const REACTION_TIME = 75_000;

/** What the user was told about one target: by the app, by `plan` and by the reports. All limits are milliseconds. */
export class Promises {
  readonly reports: Report[] = [];
  /** The limit that the finished deployments allowed from each time on. */
  private readonly declared: { from: number; limit: number }[] = [];
  /** Until `notBefore`, nothing younger than `limit` goes. */
  private readonly planned: { from: number; notBefore: number; limit: number }[] = [];
  private deployed?: EnforcerConfig;

  constructor(private readonly store: StoreKind) {}

  startDeployment(now: number): void {
    this.declared.push({ from: now, limit: Infinity });
  }

  finishDeployment(config: EnforcerConfig, now: number): void {
    const targetIn = (one?: EnforcerConfig) => one?.targets.find(({ store }) => store === this.store);
    const [target, earlier] = [targetIn(config), targetIn(this.deployed)];
    if (target && config.mode === 'ENFORCE') this.declared.push({ from: now, limit: Number(target.ttl.Value) * DAY });
    for (const { rule, details } of enforcerFindings(config, this.deployed, now) as any[]) {
      if (rule !== 'deletions-start' || details.target.store !== this.store) continue;
      const hasSameItems = JSON.stringify(target!.items) === JSON.stringify(earlier?.items);
      const limit = details.earlierLimit && hasSameItems ? details.earlierLimit.toSeconds() * 1_000 : Infinity;
      this.planned.push({ from: now, notBefore: details.notBefore.getTime(), limit });
    }
    this.deployed = config;
  }

  /** The age that data must have before it may go now, by each of the three. */
  leastAges(now: number): { declared: number; planned: number; announced: number } {
    const since = now - REACTION_TIME;
    const recent = this.declared.filter((_, index) => (this.declared[index + 1]?.from ?? now) >= since);
    const waiting = this.planned.filter(({ from, notBefore }) => from < since && now < notBefore);
    return {
      declared: Math.min(...recent.map(({ limit }) => limit)),
      planned: Math.max(0, ...waiting.map(({ limit }) => limit)),
      announced: Math.min(...this.reports.map((_, index) => this.limitAnnouncedBy(index, now))),
    };
  }

  /** The limit that a report's warning allows by now. A later run with a longer limit, or with none, takes it back. */
  private limitAnnouncedBy(index: number, now: number): number {
    const [{ targets, finishedAt }, ...later] = this.reports.slice(index);
    if (!targets[0].deletionsStartAt || Date.parse(finishedAt) + WAITING_PERIOD > now) return Infinity;
    const limits = later.map(({ enforcer, targets: [target] }) =>
      enforcer!.mode === 'REPORT_ONLY' && target.liveTtl
        ? Infinity
        : target.enforcedLimitSeconds === target.limitSeconds
          ? target.limitSeconds
          : 0,
    );
    return Math.max(targets[0].limitSeconds, ...limits) * 1_000;
  }
}
