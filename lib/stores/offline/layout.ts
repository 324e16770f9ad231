import { ATHENA_RESULTS_FOLDER } from '../../core/athena-folders';
import { rememberLast } from '../../core/remember-last';
import { DAY_MS, HOUR_MS, WEST_MARGIN_MS } from '../../core/time';

/** The longest span for which the worst case allows. */
export const MAX_SPAN_MS = DAY_MS + WEST_MARGIN_MS;

/** From the start of a folder's time to a time that no row in it has reached, in epoch milliseconds. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Which folders a listing can leave out: those with only event times from `cutoff` to `horizon`. */
export interface YoungTimes {
  readonly cutoff: number;
  readonly horizon: number;
}

/** What a path below a group's root says about the rows in it. */
export interface Layout {
  /** `other` is bookkeeping, and `stray` doesn't fit. `undated` doesn't either, but a DELETE may remove rows from it. */
  object(path: string): Span | 'other' | 'stray' | 'undated';
  /** `whole` lists all that is in the folder, and `open` lists one level of it. A span is for a folder that is young. */
  folder(path: string, young: YoungTimes): Span | 'whole' | 'open' | 'other';
}

const GLUE_FOLDER = /^data\/year=(\d{4})\/(?:month=(\d\d)\/(?:day=(\d\d)\/(?:hour=(\d\d)\/)?)?)?/;
/** SageMaker names a file after the latest event time in it. A copy can keep that start and have another ending. */
const TIME_IN_NAME = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z(_[A-Za-z0-9]+\.parquet$)?/;
/** Nearly every path: SageMaker's own file, in the folder of the hour that its name gives. */
const USUAL_PATH =
  /^data\/year=(\d{4})\/month=(\d\d)\/day=(\d\d)\/hour=(\d\d)\/\1\2\3T\4([0-5]\d){2}Z_[A-Za-z0-9]+\.parquet$/;
const spanOfFolder = rememberLast(glueSpan);

/** `data/year=YYYY/month=MM/day=DD/hour=HH/FILE`, or after a compaction `data/year=YYYY/month=MM/day=DD/FILE` */
export const GLUE_LAYOUT: Layout = {
  object(path) {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const span = spanOfFolder(folder);
    if (span && USUAL_PATH.test(path)) return span;
    const length = span && span.end - span.start;
    if (!span || !(length === HOUR_MS || (length === DAY_MS && GLUE_FOLDER.exec(path)?.[0] === folder))) return 'stray';

    const [, year, month, day, hour, minute, second, ending] = TIME_IN_NAME.exec(path.slice(folder.length)) ?? [];
    const named = timeOf(`${year}-${month}-${day}T${hour}:${minute}:${second}`);
    const margin = named !== undefined && ending ? 0 : WEST_MARGIN_MS;
    // The name has no fraction of a second.
    return { start: span.start, end: Math.max(span.end + margin, (named ?? -Infinity) + 1_000) };
  },
  folder(path, { cutoff, horizon }) {
    if (path === 'data/') return 'open';
    const span = GLUE_FOLDER.exec(path)?.[0] === path ? glueSpan(path) : undefined;
    if (!span || span.end <= cutoff || span.start > horizon) return 'whole';
    const isYoung = span.start >= cutoff && span.end <= horizon;
    return isYoung || span.end - span.start === HOUR_MS ? span : 'open';
  },
};

/** `data/RANDOM/FEATURE_trunc=YYYY-MM-DD/FILE`. The random part comes first, so no folder is all old or all young. */
export function icebergLayout(eventTimeFeature: string): Layout {
  const partition = `${partitionField(eventTimeFeature)}=`;
  return {
    object(path) {
      const folders = path.toLowerCase().split('/').slice(0, -1);
      const date = folders.find((folder) => folder.startsWith(partition))?.slice(partition.length);
      if (date !== undefined) return icebergDay(date) ?? (/^.{4}-..-..$/.test(date) ? 'undated' : 'stray');
      if (folders.at(-1) === 'metadata') return 'other';
      return folders[0] === 'data' || /\.(parquet|orc|avro)$/.test(path) ? 'undated' : 'stray';
    },
    folder: (path) => (path === 'metadata/' || path === ATHENA_RESULTS_FOLDER ? 'other' : 'whole'),
  };
}

/** In lower case. */
export function partitionField(eventTimeFeature: string): string {
  return `${eventTimeFeature.toLowerCase()}_trunc`;
}

/** A partition is the first ten characters of a text, which can go on with any offset. OPTIMIZE renames the files. */
export function icebergDay(date: string): Span | undefined {
  const start = timeOf(`${date}T00:00:00`);
  return start === undefined ? undefined : { start, end: start + MAX_SPAN_MS };
}

/** The start of the first partition that is not all before `cutoff`. */
export function firstYoungDay(cutoff: number): number {
  return Math.floor((cutoff - WEST_MARGIN_MS) / DAY_MS) * DAY_MS;
}

/** The last folder of `path` that is in the layout. Any other name can be personal. */
export function strayFolder(path: string): string {
  return String(/^(?:data\/)?(?:(?:year|month|day|hour)=\d{1,5}\/)*/.exec(path));
}

/** Of the deepest year, month, day or hour folder in `path`. */
function glueSpan(path: string): Span | undefined {
  const [, year, month, day, hour] = GLUE_FOLDER.exec(path) ?? [];
  const start = timeOf(`${year}-${month ?? '01'}-${day ?? '01'}T${hour ?? '00'}:00:00`);
  if (start === undefined) return undefined;
  if (day) return { start, end: start + (hour ? HOUR_MS : DAY_MS) };
  return { start, end: addMonths(start, month ? 1 : 12) };
}

/** Undefined for a time that doesn't exist. `Date.parse` alone reads 30 February as a day in March. */
function timeOf(utc: string): number | undefined {
  const time = /^\d{4}-\d\d-\d\dT[\d:]{8}$/.test(utc) ? Date.parse(`${utc}Z`) : NaN;
  return new Date(time).getUTCDate() === Number(utc.slice(8, 10)) ? time : undefined;
}

/** `start` is the first day of a month. */
export function addMonths(start: number, months: number): number {
  const date = new Date(start);
  return date.setUTCMonth(date.getUTCMonth() + months);
}
