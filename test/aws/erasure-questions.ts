import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TableFormat } from '../../lib';
import { readColumns, sourceOf } from '../../lib/stores/offline/parquet/find';
import type { Outcome } from '../support/run';
import { report } from './trial';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- an ES module, which Jest and tsx turn into CommonJS
const { parquetMetadata } = require('hyparquet');

/** So many that the person is likely to share a file, however SageMaker spreads them. */
const PEOPLE = Array.from({ length: 200 }, (_, number) => `person-${String(number).padStart(3, '0')}`);
/** From the middle, so that an Iceberg manifest is unlikely to keep it as a bound. */
export const PERSON = PEOPLE[100];

/** A group with an offline store. A test gives doubles. */
export interface TrialGroup {
  readonly name: string;
  readonly format: TableFormat;
  readonly idFeature: string;
  readonly workGroup: string;
  /** Writes one record for each, all for one hour. */
  write(ids: readonly string[]): Promise<void>;
  /** Every version of every Parquet file. */
  files(): Promise<Uint8Array[]>;
  /** Every row as Athena reads it, by column. */
  rows(): Promise<Record<string, unknown>[]>;
  command(args: string[], cwd: string): Promise<Outcome>;
  waitUntil(what: string, isTrue: () => Promise<boolean>): Promise<void>;
  outliveSnapshots(): Promise<void>;
}

/** Erases one person from files that SageMaker wrote. It throws if the person stays, or another row changes. */
export async function askAboutErasure(group: TrialGroup): Promise<void> {
  const { format, idFeature } = group;
  const writeAndWait = async (ids: readonly string[]) => {
    await group.write(ids);
    await group.waitUntil('Athena to read the new rows', async () => {
      const read = new Set((await group.rows()).map((row) => row[idFeature]));
      return ids.every((id) => read.has(id));
    });
  };
  await writeAndWait(PEOPLE);
  const files = await filesWithPerson(group);
  if (!files.some(({ ids }) => ids.some((id) => id !== PERSON))) {
    throw new Error(`${format}: the person shares no file with others, so no rewrite can be tried. Run it again.`);
  }
  report(`${format}: SageMaker's files`, [...new Set(files.map(({ bytes }) => describeFile(bytes)))].join(' / '));

  const eraseAndCompare = async () => {
    const others = (await group.rows()).filter((row) => row[idFeature] !== PERSON);
    const rules = await erase(group);
    const [after, expected] = [await group.rows(), others].map((rows) => rows.map((row) => JSON.stringify(row)).sort());
    if (!isDeepStrictEqual(after, expected)) {
      throw new Error(`${format}: Athena does not read exactly the other rows as before. Findings: ${rules}.`);
    }
    return rules;
  };
  let rules = await eraseAndCompare();
  if (format === TableFormat.ICEBERG) {
    report('Iceberg: Athena accepts the DELETE with its subquery on the temporary table', 'yes');
    await writeAndWait(['latecomer']);
    await group.outliveSnapshots();
    rules = await eraseAndCompare();
  }
  if ((await filesWithPerson(group)).length > 0) {
    throw new Error(`${format}: a file in S3 still has the person. Findings: ${rules}.`);
  }
  report(`${format}: after an erasure`, `no data file has the person, the other rows are as before, findings ${rules}`);
}

/** Resolves to the rules of the command's findings. */
async function erase({ name, format, workGroup, command }: TrialGroup): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'ttl-trial-'));
  try {
    const ids = join(folder, 'ids.txt');
    writeFileSync(ids, `${PERSON}\n`);
    const args = ['erase', '--ids', ids, '--group', name, '--work-group', workGroup, '--delete', '--yes', '--json'];
    const { code, stdout, stderr } = await command(args, folder);
    // It exits with 2 while Iceberg's snapshots keep the person.
    if (code !== 0 && code !== 2) throw new Error(`${format}: the erasure failed. ${stderr}${stdout}`);
    const findings = JSON.parse(stdout).stores.flatMap((store: any) => store.findings);
    return findings.map(({ rule }: any) => rule).join(', ') || 'none';
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function filesWithPerson({ files, idFeature }: TrialGroup) {
  const found = [];
  for (const bytes of await files()) {
    const ids: unknown[] = [];
    await readColumns(sourceOf(bytes), [idFeature], ([id]) => ids.push(id));
    if (ids.includes(PERSON)) found.push({ bytes, ids });
  }
  return found;
}

function describeFile(bytes: Uint8Array): string {
  const { created_by: writer, row_groups: groups, schema } = parquetMetadata(new Uint8Array(bytes).buffer);
  const codecs = new Set(groups.flatMap(({ columns }: any) => columns.map((one: any) => one.meta_data.codec)));
  const time = schema.find(({ name }: any) => name === 'write_time');
  const timeType = [time?.type ?? 'absent', time?.logical_type?.unit ?? time?.converted_type ?? []].flat().join(' ');
  return `writer ${writer}, codec ${[...codecs].join(' and ')}, write_time ${timeType}`;
}
