import { readAvro } from '../../lib/stores/offline/avro';
import { manifestList } from '../support/fake-iceberg-avro';

const MARKER = Buffer.alloc(16, 1);
const text = (value: string) => Buffer.concat([Buffer.from([value.length * 2]), Buffer.from(value)]);

/** One record, given in the bytes that Avro's specification has for it. */
function fileOf(schema: unknown, bytes: number[], codec = 'null'): Buffer {
  const header = ['avro.schema', JSON.stringify(schema), 'avro.codec', codec].map(text);
  const block = Buffer.from([2, bytes.length * 2, ...bytes]);
  return Buffer.concat([Buffer.from('Obj\x01\x04'), ...header, Buffer.from([0]), MARKER, block, MARKER]);
}

test.each([
  ['long', [0x7f], -64],
  [{ type: 'long' }, [0x80, 0x01], 64],
  ['boolean', [1], true],
  ['string', [0x06, 0x66, 0x6f, 0x6f], 'foo'],
  [['null', 'string'], [0x00], null],
  [['null', 'string'], [0x02, 0x02, 0x61], 'a'],
  [{ type: 'array', items: 'long' }, [0x04, 0x06, 0x36, 0x00], [3, 27]],
  [{ type: 'array', items: 'long' }, [0x03, 0x04, 0x06, 0x36, 0x00], [3, 27]],
])('%j is read from %j', (schema, bytes, value) => {
  expect(readAvro(fileOf(schema, bytes), 100).records).toEqual([value]);
});

test.each([
  ['an unknown codec', fileOf('long', [0], 'snappy')],
  ['an unknown type', fileOf('double', [0])],
  ['bytes that no record uses', fileOf('long', [0, 0])],
  ['a negative length', fileOf('string', [1])],
  ['a file that is cut short', manifestList([{ key: 'a', firstDay: '2020-01-01' }]).subarray(0, -1)],
  ['another format', Buffer.from('PAR1')],
])('%s is refused', (_title, file) => {
  expect(() => readAvro(file, 100)).toThrow('not an Avro file');
});
