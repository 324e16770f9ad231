import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { report, type Figure } from './figure';
import { BIN, bundle, measureProcess, overBareCalls, type Measurement } from './measure-process';

const UNLIMITED = 1_000_000;
const LATENCY_MS = 20;
/** One record in this many is 45 days old, and the others 5. */
const OLD_EVERY = 5;

const GROUP = {
  FeatureGroupName: 'sessions',
  FeatureGroupArn: 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/sessions',
  FeatureGroupStatus: 'Created',
  EventTimeFeatureName: 'at',
  FeatureDefinitions: [{ FeatureName: 'at', FeatureType: 'Fractional' }],
  OnlineStoreConfig: { EnableOnlineStore: true, TtlDuration: { Unit: 'Days', Value: 30 } },
};

/** A group whose records are computed from their numbers, so that it can be of any size. */
class GeneratedGroup {
  public readonly deleted = new Set<number>();
  private readonly now = Math.floor(Date.now() / 1_000);

  public constructor(private readonly size: number) {}

  public async answer(request: IncomingMessage): Promise<object> {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://127.0.0.1');
    if (request.method === 'DELETE') {
      const id = Number(searchParams.get('RecordIdentifierValueAsString'));
      if (Number(searchParams.get('EventTime')) > this.timeOf(id)) this.deleted.add(id);
      return {};
    }
    const input = (await json(request)) as {
      NextToken?: string;
      MaxResults: number;
      Identifiers: [{ RecordIdentifiersValueAsString: string[] }];
    };
    if (pathname.endsWith('/ListRecords')) return this.list(Number(input.NextToken ?? 0), input.MaxResults);
    if (pathname !== '/BatchGetRecord') return GROUP;
    const stored = input.Identifiers[0].RecordIdentifiersValueAsString.filter((id) => !this.deleted.has(Number(id)));
    const Records = stored.map((id) => ({
      RecordIdentifierValueAsString: id,
      Record: [{ FeatureName: 'at', ValueAsString: String(this.timeOf(Number(id))) }],
    }));
    return { Records };
  }

  private list(start: number, pageSize: number): object {
    const end = Math.min(start + pageSize, this.size);
    // As long as a UUID.
    const RecordIdentifiers = Array.from({ length: end - start }, (_, index) =>
      String(start + index).padStart(36, '0'),
    );
    return { RecordIdentifiers, NextToken: end < this.size ? String(end) : undefined };
  }

  private timeOf(id: number): number {
    return this.now - (id % OLD_EVERY === 0 ? 45 : 5) * 86_400;
  }
}

interface Run {
  readonly size: number;
  readonly deletes: boolean;
  readonly latencyMs?: number;
}

/** Runs a program against a generated group, and checks that it found, and deleted, exactly the old records. */
async function measure(args: string[], { size, deletes, latencyMs }: Run): Promise<Measurement> {
  const group = new GeneratedGroup(size);
  const measured = await measureProcess(args, async (request) => {
    const [body] = await Promise.all([group.answer(request), latencyMs && sleep(latencyMs)]);
    return JSON.stringify(body);
  });
  const { scanned, old, deleted } = JSON.parse(measured.stdout) as { scanned: number; old: number; deleted: number };
  const isCounted = scanned === size && old === size / OLD_EVERY && deleted === (deletes ? old : 0);
  const isExact = group.deleted.size === deleted && [...group.deleted].every((id) => id % OLD_EVERY === 0);
  if (!isCounted || !isExact) throw new Error(`A wrong result: ${measured.stdout}`);
  return measured;
}

function sweep(run: Run, rate = UNLIMITED): Promise<Measurement> {
  const options = ['--older-than=30d', '--json', `--rate=${rate}`, ...(run.deletes ? ['--delete', '--yes'] : [])];
  return measure([BIN, 'sweep', 'sessions', ...options], run);
}

function compare(deletes: boolean): Promise<Figure> {
  const run = { size: 50_000, deletes, latencyMs: LATENCY_MS };
  const bare = [bundle('sweep-bare-calls.cjs'), ...(deletes ? ['--delete'] : [])];
  const what = `sweep${deletes ? ' --delete' : ''} at ${LATENCY_MS} ms a call`;
  // One after the other: side by side, each would do some of its waiting in the other's turn.
  return overBareCalls(what, async () => [await sweep(run), await measure(bare, run)]);
}

report(async (): Promise<Figure[]> => {
  const small = await sweep({ size: 100_000, deletes: true });
  const large = await sweep({ size: 1_000_000, deletes: true });
  const paced = await sweep({ size: 5_000, deletes: true }, 500);
  return [
    { name: 'sweep --delete of 100,000 records, a fifth old: peak memory', value: small.megabytes, unit: 'MB' },
    {
      name: 'sweep --delete of 1,000,000 records, a fifth old: peak memory',
      value: large.megabytes,
      unit: 'MB',
      atMost: 200,
    },
    {
      name: 'sweep: peak memory of 1,000,000 over that of 100,000',
      value: large.megabytes / small.megabytes,
      unit: 'times',
      atMost: 1.2,
    },
    { name: 'sweep of 1,000,000 records on loopback, with no rate limit', value: large.seconds, unit: 's' },
    {
      name: 'sweep --rate 500: records read or deleted',
      value: (5_000 + 5_000 / OLD_EVERY) / paced.seconds,
      unit: 'a second',
      atMost: 510,
    },
    await compare(false),
    await compare(true),
  ];
});
