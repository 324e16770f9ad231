import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { readIdentifiers } from '../../lib/cli/erase/identifier-file';
import { folder } from '../support/command';

function read(contents: string | Buffer, column?: string) {
  const path = join(folder, 'ids');
  writeFileSync(path, contents);
  return readIdentifiers(path, column);
}

const IDS = ['007', 'zoë', 'Doe, J'];

test.each<[string, string | Buffer, string?]>([
  ['lines', '007\nzoë\n"Doe, J"'],
  [
    'a byte order mark, CRLF, spaces, blank lines and a repeat',
    '\uFEFF007\r\n\r\n  zoë\u00A0\t\r\n007\r\n"Doe, J"\r\n\r\n',
  ],
  ['lines that end in different ways', '007\r\nzoë\n"Doe, J"\r'],
  ['lines that end in CR', '007\rzoë\r"Doe, J"\r'],
  ["PowerShell's UTF-16", Buffer.from('\uFEFF007\r\nzoë\r\n"Doe, J"\r\n', 'utf16le')],
  ['one column with empty ones beside it', '="007",,\nzoë,,\n,,\n"Doe, J",,\n'],
  ['CSV', 'note,id\n"a\nb",007\nx;y,zoë\n,"Doe, J"\n', 'id'],
  ['semicolons, with commas in values', 'sep=;\nnote; ID \n1,5;007\n2,5;zoë\n3;Doe, J\n', 'id'],
  ['tabs, and an empty first cell', 'note\tid\n\t007\nx\tzoë\nx\tDoe, J\n', 'id'],
  ['a quoted header with spaces', 'n," id "\n1,007\n2,zoë\n3,"Doe, J"', 'id'],
  ['semicolons, and a comma in the header', 'id, old;n;id\n1;2;007\n1;2;zoë\n1;2;Doe, J', 'id'],
  ['a title, and a header that is repeated', 'Requests, March\n\nid,n\n007,1\nid,n\nzoë,2\n"Doe, J",3\n', ' Id '],
])('%s', async (...[, contents, column]) => {
  expect((await read(contents, column)).identifiers).toEqual(IDS);
});

test('each identifier has the line on which it first stands', async () => {
  expect((await read('n,id\n1,a\n\n"2\r\n2",b\n3,a\n4,c', 'id')).lines).toEqual([2, 4, 7]);
});

test('an identifier can be the name of its column', async () => {
  expect((await read('n,user\n1,User', 'user')).identifiers).toEqual(['User']);
});

test.each(['v1.0', '1.0a', '1.05', "o'1", "'1a", '="a"b', 'a="b"'])('%s is taken as it is', async (identifier) => {
  expect((await read(identifier)).identifiers).toEqual([identifier]);
});

test.each(['Total,a\nx,b', 'x,a\nSubtotals of it,b', 'x,a\nCountry,b', 'x,a\nDiscount,b'])(
  'only a last row is one of totals, and only by its whole first cell: %j',
  async (rows) => {
    expect((await read(`name,id\n${rows}`, 'id')).identifiers).toEqual(['a', 'b']);
  },
);

test('- is standard input', async () => {
  const stdin = jest.spyOn(process, 'stdin', 'get');
  const pipe = (text: string) => {
    stdin.mockReturnValueOnce(Readable.from([text]) as any);
    return readIdentifiers('-', undefined);
  };
  expect((await pipe('007\n7')).identifiers).toEqual(['007', '7']);
  await expect(pipe('\n')).rejects.toThrow('standard input has no identifiers');
  stdin.mockRestore();
});

test('="VALUE" keeps what would be refused', async () => {
  expect((await read('="1.0"\n=" a "\n="a\u200B"')).identifiers).toEqual(['1.0', ' a ', 'a\u200B']);
});

test.each<[string | Buffer, string | undefined, string]>([
  ['secret\n1.23457E+11\n', undefined, 'line 2 of .* is a number in scientific notation'],
  ['id;n\nsecret;1\n\n1,23457E+11;2\n', 'id', 'line 4 of .* is a number in scientific notation'],
  ['secret\n42.0', undefined, 'line 2 of .* a spreadsheet has formatted'],
  ['42.00', undefined, 'line 1 of .*ids looks like .* write it as ="VALUE"'],
  ['"123,456"', undefined, 'line 1 of .* a spreadsheet has formatted'],
  ['"1,234,567"', undefined, 'line 1 of .* a spreadsheet has formatted'],
  ['"1,234.00"', undefined, 'line 1 of .* a spreadsheet has formatted'],
  ["'00123", undefined, 'line 1 of .* a spreadsheet has formatted'],
  ['n,id\nsecret,1\nTotal,1\n\n', 'id', 'line 3 of .* a row of totals'],
  ['n,id,note\nsecret,1,x\nTotal,1,', 'id', 'line 3 of .* a row of totals'],
  ['n,id\nsecret,1\nn', 'id', 'line 3 of .* is empty'],
  ['secret,1', undefined, 'line 1 of .* add --column'],
  ['a,id\nsecret,x,1', 'id', 'line 2 of .* 3 columns, but the header has 2'],
  ['id,n\nsecret,1\nTotal', 'id', 'line 3 of .* 1 columns, but the header has 2'],
  ['n,id\nsecret,', 'id', 'line 2 of .* is empty'],
  ['secret\n1', 'id', 'has no column "id"'],
  ['id,ID\nsecret,1', 'id', 'has two columns'],
  ['secret\u200B', undefined, 'line 1 of .* invisible character'],
  ['" secret"', undefined, 'line 1 of .* space at its start'],
  [Buffer.from('a\nsecreté', 'latin1'), undefined, 'line 2 of .* is not in UTF-8'],
  ['a\n"secret\nb', undefined, 'quotation mark that is not closed'],
  ['secret'.repeat(400), undefined, 'line 1 of .* 2,048 bytes'],
  ['\n \n', undefined, 'has no identifiers'],
  ['id\n', 'id', 'has no identifiers'],
])('%j is refused, and not quoted', async (contents, column, message) => {
  const error = await read(contents, column).catch((thrown) => thrown);
  expect(error.message).toMatch(new RegExp(message));
  expect(error.message).not.toContain('secret');
});

test('a path that is no file is not quoted, since it may be an identifier', async () => {
  await expect(readIdentifiers('secret@example.com', undefined)).rejects.toThrow(/^--ids can't be read[^@]+ENOENT/);
});
