import { json } from 'node:stream/consumers';
import { report, type Figure } from './figure';
import { BIN, bundle, measureProcess, overBareCalls, type Measurement } from './measure-process';

const SIZE = Number(process.env.BENCH_ITEMS ?? 1_000_000);
const DAY = 86_400;
/** One item in this many has no expiry. */
const MISSING_EVERY = 5;

const TABLE = {
  TableName: 'carts',
  TableArn: 'arn:aws:dynamodb:us-east-1:123456789012:table/carts',
  TableStatus: 'ACTIVE',
  KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
};

/** One reply for each `Describe` call. The command takes a reply with no member of its own for an outage, and waits. */
const DESCRIPTIONS = {
  Table: TABLE,
  TimeToLiveDescription: { TimeToLiveStatus: 'ENABLED', AttributeName: 'ttl' },
  ContinuousBackupsDescription: { ContinuousBackupsStatus: 'ENABLED' },
};

interface Input {
  readonly Segment: number;
  readonly TotalSegments: number;
  readonly Limit: number;
  readonly ExclusiveStartKey?: { id: { S: string } };
  readonly Key: { id: { S: string } };
  readonly ExpressionAttributeValues: { ':expiry': { N: string } };
}

/** A table whose items are computed from their numbers, so that it can be of any size. */
class GeneratedTable {
  public writes = 0;
  private readonly isRepaired: Uint8Array;
  private readonly time = Math.floor(Date.now() / 1_000) - 5 * DAY;

  public constructor(private readonly size: number) {
    this.isRepaired = new Uint8Array(size);
  }

  /** Whether exactly the items without an expiry were written, once each and with the right value. */
  public get isExact(): boolean {
    const isRight = (repaired: number, id: number): boolean => repaired === Number(id % MISSING_EVERY === 0);
    return this.writes === Math.ceil(this.size / MISSING_EVERY) && this.isRepaired.every(isRight);
  }

  public answer(operation: string | undefined, input: Input): object {
    if (operation === 'Scan') return this.scan(input);
    if (operation !== 'UpdateItem') return DESCRIPTIONS;
    this.writes++;
    const expiry = Number(input.ExpressionAttributeValues[':expiry'].N);
    this.isRepaired[Number(input.Key.id.S)] = Number(expiry === this.time + 30 * DAY);
    return { ConsumedCapacity: { CapacityUnits: 1 } };
  }

  private scan({ Segment, TotalSegments, Limit, ExclusiveStartKey: after }: Input): object {
    const startOf = (segment: number): number => Math.floor((this.size * segment) / TotalSegments);
    const start = after ? Number(after.id.S) + 1 : startOf(Segment);
    const length = Math.min(Limit, startOf(Segment + 1) - start);
    const Items = Array.from({ length }, (_, index) => this.item(start + index));
    const LastEvaluatedKey = length === Limit ? { id: Items.at(-1)?.id } : undefined;
    return { Items, LastEvaluatedKey, ConsumedCapacity: { CapacityUnits: Math.max(0.5, length / 32) } };
  }

  private item(id: number): { id: object; at: object; ttl?: object } {
    const hasExpiry = id % MISSING_EVERY !== 0 || this.isRepaired[id] === 1;
    return {
      // As long as a UUID.
      id: { S: String(id).padStart(36, '0') },
      at: { N: String(this.time) },
      ttl: hasExpiry ? { N: String(this.time + 30 * DAY) } : undefined,
    };
  }
}

/** Runs a program against a new table, and checks what it wrote. */
async function measure(size: number, args: string[]): Promise<Measurement> {
  const table = new GeneratedTable(size);
  const measured = await measureProcess(args, async (request) => {
    const operation = String(request.headers['x-amz-target']).split('.')[1];
    return JSON.stringify(table.answer(operation, (await json(request)) as Input));
  });
  if (!table.isExact) throw new Error(`${args.join(' ')} made ${table.writes} writes, and not the right ones.`);
  return measured;
}

report(async (): Promise<Figure[]> => {
  const command = [
    BIN,
    'backfill',
    'carts',
    '--ttl=30d',
    '--from=at',
    '--all-items',
    '--writers-set-expiry',
    '--write',
    '--yes',
    '--rate=100000000',
  ];
  const small = await measure(SIZE / 10, command);
  const large = await measure(SIZE, command);
  const bare = [bundle('backfill-bare.ts'), 'count', 'repair', 'verify'];
  const name = `backfill --write of ${SIZE.toLocaleString('en-US')} items`;
  return [
    { name: `${name}, a fifth repaired: peak memory`, value: large.megabytes, unit: 'MB', atMost: 200 },
    {
      name: `${name}: memory over that for a tenth`,
      value: large.megabytes / small.megabytes,
      unit: 'times',
      atMost: 1.2,
    },
    { name: `${name} on loopback, with no rate limit`, value: large.seconds, unit: 's' },
    await overBareCalls(name, () => Promise.all([measure(SIZE, command), measure(SIZE, bare)])),
  ];
});
