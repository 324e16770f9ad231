import { isObject } from '../core/problems';
import { REPORT_FORMAT_VERSION, resultOf, type EnforcerRun, type Report, type TargetReport } from '../core/report';

/** A report as an enforcer stores it. */
export interface StoredReport extends Report {
  readonly enforcer: EnforcerRun;
  readonly targets: readonly [TargetReport];
}

export class NewerFormatError extends Error {}

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === 'string';
const amount: Test = (value) => typeof value === 'number' && value >= 0 && Number.isFinite(value);
const time: Test = (value) => typeof value === 'string' && value.endsWith('Z') && !Number.isNaN(Date.parse(value));
const oneOf =
  (...allowed: unknown[]): Test =>
  (value) =>
    allowed.includes(value);
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const amountOrNull: Test = (value) => value === null || amount(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
/** Other members are allowed, because later versions may add some. */
const shape =
  (members: Record<string, Test>): Test =>
  (value) =>
    isObject(value) && Object.entries(members).every(([name, test]) => test(value[name]));

const isFigures = shape({
  unit: text,
  counts: (value) => isObject(value) && Object.values(value).every(amount),
  backlog: amount,
  deleted: amount,
  repaired: amount,
  ages: optional(listOf(shape({ overSeconds: amountOrNull, upToSeconds: amountOrNull, count: amount }))),
  oldestEventTime: optional(time),
  oldestGoneBy: optional(time),
});

const isTarget = shape({
  store: oneOf('online', 'offline', 'table'),
  name: text,
  account: text,
  region: text,
  path: optional(text),
  result: oneOf('pass', 'finding', 'not-checked'),
  limitSeconds: amount,
  liveTtl: optional(text),
  scannedAt: optional(time),
  figures: optional(isFigures),
  worstCase: optional(shape({ seconds: amountOrNull, text })),
  findings: listOf(shape({ rule: text, level: oneOf('problem', 'not-checked', 'note'), text, fix: optional(text) })),
});

const isReport = shape({
  formatVersion: oneOf(REPORT_FORMAT_VERSION),
  startedAt: time,
  finishedAt: time,
  enforcer: shape({ name: text, mode: oneOf('ENFORCE', 'REPORT_ONLY'), intervalSeconds: amount }),
  targets: (value) => Array.isArray(value) && value.length === 1 && isTarget(value[0]),
});

/** Its errors never quote `json`, which could be any file that someone put in the bucket. */
export function parseReport(json: string): StoredReport {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new Error('it is not JSON');
  }
  if (isObject(value) && Number(value.formatVersion) > REPORT_FORMAT_VERSION) throw new NewerFormatError();
  if (!isReport(value)) throw new Error("it is not in the format of an enforcer's report");
  const [{ result, findings }] = (value as StoredReport).targets;
  if (result !== resultOf(findings)) throw new Error('its result does not match its findings');
  return value as StoredReport;
}
