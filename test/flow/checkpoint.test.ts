import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Checkpoint } from '../../lib/cli/flow/checkpoint';
import { folder } from '../support/command';

const path = join(folder, 'checkpoint');
beforeEach(() => writeFileSync(path, ''));

describe('a checkpoint file', () => {
  const open = () => new Checkpoint<object, object, string>(path, 'test');

  test('is resumed from its two ends, whatever lies between them', () => {
    const checkpoint = open();
    checkpoint.start({ name: 'one' });
    for (let page = 0; page < 500; page++) checkpoint.append([`id${page}`.padEnd(100, '.')]);
    checkpoint.save({ page: 500 });
    // A resume that read this line would refuse it.
    writeFileSync(path, readFileSync(path, 'utf8').replace('id250', 'xx250'));
    expect([open().readHeader(), open().resume()]).toMatchObject([{ name: 'one' }, { page: 500 }]);
  });

  test('drops the chunks that a crash left after the last state', () => {
    const crashed = open();
    crashed.start({});
    const end = crashed.append(['é\u2028'.repeat(20_000)]);
    crashed.save({ end });
    crashed.append(['lost'.repeat(20_000)]);

    const resumed = open();
    expect(resumed.resume()).toEqual({ end });
    const next = resumed.append(['again']);
    expect(resumed.read(0)).toEqual({ items: ['é\u2028'.repeat(20_000)], next: end });
    expect(resumed.read(end)).toEqual({ items: ['again'], next });
    expect(() => resumed.read(next)).toThrow('damaged');
  });
});
