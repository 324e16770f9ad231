import * as v from 'valibot';
import { parseJson } from '../core/json';
import { isObject } from '../core/problems';
import { REPORT_FORMAT_VERSION, resultOf, type EnforcerRun, type Report, type TargetReport } from '../core/report';

/** A report as an enforcer stores it. */
export interface StoredReport extends Report {
  readonly enforcer: EnforcerRun;
  readonly targets: readonly [TargetReport];
}

export class NewerFormatError extends Error {}

const text = v.string();
export const AMOUNT = v.pipe(v.number(), v.finite(), v.minValue(0));
export const TIME = v.pipe(
  text,
  v.check((value) => value.endsWith('Z') && !Number.isNaN(Date.parse(value))),
);

// Other members are allowed, because later versions may add some.
export const FINDINGS = v.array(
  v.object({ rule: text, level: v.picklist(['problem', 'not-checked', 'note']), text, fix: v.optional(text) }),
);

const FIGURES = v.object({
  unit: text,
  counts: v.record(text, AMOUNT),
  backlog: AMOUNT,
  deleted: AMOUNT,
  repaired: AMOUNT,
  ages: v.optional(
    v.array(v.object({ overSeconds: v.nullable(AMOUNT), upToSeconds: v.nullable(AMOUNT), count: AMOUNT })),
  ),
  oldestEventTime: v.optional(TIME),
  oldestFoundTime: v.optional(TIME),
  oldestGoneBy: v.optional(TIME),
});

const TARGET = v.object({
  store: v.picklist(['online', 'offline', 'table']),
  name: text,
  account: text,
  region: text,
  path: v.optional(text),
  limitSeconds: AMOUNT,
  enforcedLimitSeconds: v.optional(AMOUNT),
  promiseSeconds: v.optional(AMOUNT),
  exemption: v.optional(text),
  createdAt: v.optional(TIME),
  location: v.optional(text),
  liveTtl: v.optional(text),
  scannedAt: v.optional(TIME),
  figures: v.optional(FIGURES),
  worstCase: v.optional(
    v.object({ seconds: v.nullable(AMOUNT), afterWriteSeconds: v.optional(AMOUNT), until: v.optional(TIME), text }),
  ),
  findings: FINDINGS,
});

const REPORT = v.object({
  formatVersion: v.literal(REPORT_FORMAT_VERSION),
  startedAt: TIME,
  finishedAt: TIME,
  enforcer: v.object({ name: text, mode: v.picklist(['ENFORCE', 'REPORT_ONLY']), intervalSeconds: AMOUNT }),
  targets: v.strictTuple([TARGET]),
});

/** Its errors never quote `json`, which could be any file that someone put in the bucket. */
export function parseReport(json: string): StoredReport {
  const value = parseJson(json);
  if (value === undefined) throw new Error('it is not JSON');
  if (isObject(value) && Number(value.formatVersion) > REPORT_FORMAT_VERSION) throw new NewerFormatError();
  if (!v.is(REPORT, value)) throw new Error("it is not in the format of an enforcer's report");
  const report = value as unknown as StoredReport;
  const [{ result, findings }] = report.targets;
  if (result !== resultOf(findings)) throw new Error('its result does not match its findings');
  return report;
}
