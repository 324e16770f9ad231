import { SYSTEM_CLOCK, type StepClock } from '../../lib/engine/step';

export { SYSTEM_CLOCK, type StepClock };

/**
 * A clock that jumps to the next sleeper's time whenever the event loop has nothing else to do.
 *
 * Sleeps that overlap take their time together, as real ones do. Use it with clients that answer in process: it does
 * not wait for a socket, so time would run ahead of a call to a server.
 */
export class FakeClock implements StepClock {
  private sleepers: { at: number; wake: () => void }[] = [];
  private isScheduled = false;

  constructor(private time = Date.parse('2027-01-01T00:00:00Z')) {}

  now = (): number => this.time;

  sleep = (ms: number, signal?: AbortSignal): Promise<void> =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = () => {
        signal?.removeEventListener('abort', wake);
        this.sleepers = this.sleepers.filter((sleeper) => sleeper.wake !== wake);
        resolve();
      };
      signal?.addEventListener('abort', wake);
      this.sleepers.push({ at: this.time + Math.max(0, ms), wake });
      this.schedule();
    });

  advance(ms: number): void {
    this.time += ms;
  }

  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      if (this.sleepers.length === 0) return;
      this.time = Math.max(this.time, Math.min(...this.sleepers.map(({ at }) => at)));
      for (const { at, wake } of this.sleepers) if (at <= this.time) wake();
      this.schedule();
    });
  }
}
