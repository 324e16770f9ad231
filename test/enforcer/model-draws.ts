import fc from 'fast-check';
import { EnforcementMode } from '../../lib';

export type Drawn<A> = A extends fc.Arbitrary<infer T> ? T : never;

export const declaration = fc.record({
  days: fc.constantFrom(1, 7, 30, 90),
  mode: fc.constantFrom(...Array(5).fill(EnforcementMode.ENFORCE), EnforcementMode.REPORT_ONLY),
  isTarget: fc.constantFrom(true, true, true, true, true, true, false),
  /** The kinds of item that expire. The table also has users, which never do. */
  kinds: fc.constantFrom('session', 'session', 'session', 'session token', 'token'),
});
export type Declaration = Drawn<typeof declaration>;

/** It goes to the group and to the table. */
const write = fc.record({
  kind: fc.constant('write' as const),
  ids: fc.uniqueArray(fc.nat(40), { minLength: 1, maxLength: 15 }),
  ageDays: fc.constantFrom(0, 0.9, 5, 6.99, 20, 29.99, 31, 89, 200),
  ttlDays: fc.constantFrom(null, 45, 3_650, 3_650),
});
const edit = fc.record({ kind: fc.constant('edit' as const), to: declaration });
export const change = fc.oneof(
  write,
  write,
  edit,
  fc.record({ kind: fc.constant('start a deployment that rolls back' as const), to: declaration }),
  fc.record({
    kind: fc.constant('drift' as const),
    to: fc.constantFrom({}, { Unit: 'Hours', Value: 1 }, { Unit: 'Weeks', Value: 99 }),
  }),
);
const fault = fc.record({
  kind: fc.constantFrom(...(['crash', 'crash after the call', 'stop', 'second run'] as const)),
});
export const run = fc.record({
  kind: fc.constant('run' as const),
  afterDays: fc.constantFrom(0.01, 1, 1, 1, 3.1),
  repeats: fc.constantFrom('once', 'once', 'twice', 'twice at once'),
  /** What happens before the nth call of the run. */
  during: fc.array(fc.tuple(fc.integer({ min: 1, max: 160 }), fc.oneof(change, fault)), { maxLength: 3 }),
});

/** Several deployments that no run sees, with writes between them. They often end where they began. */
export const deployments = fc.record({
  kind: fc.constant('deployments' as const),
  steps: fc.array(fc.tuple(edit, write), { minLength: 1, maxLength: 3 }),
  last: fc.option(declaration, { freq: 2 }),
});

export const sequence = fc.record({
  assumptions: fc.record({
    equalDeleteTime: fc.constantFrom(...(['too-early', 'deletes'] as const)),
    eventTimePrecision: fc.constantFrom(...(['milliseconds', 'seconds'] as const)),
    expiryLagSeconds: fc.constantFrom(0, 2 * 86_400),
    ttlDelaySeconds: fc.constantFrom(0, 300),
  }),
  startsInForce: fc.boolean(),
  events: fc.array(fc.oneof(change, change, deployments, run, run, run, run), { minLength: 8, maxLength: 24 }),
});
