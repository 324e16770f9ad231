import { tmpdir } from 'node:os';
import { checkChangeOptions, parseMaximum, parseRate } from '../../lib/cli/flow/options';
import { asProcess } from '../support/as-process';

test.each(['200', ' 200 ', '200/s', '200 / Sec', '200/second '])('%j is a rate of 200', (typed) => {
  expect(parseRate(typed)).toBe(200);
});

test.each(['', '0', '-200', '2.5', '1,000', '200/m', 'x200', '1234567890'])('%j is no rate', (typed) => {
  expect(() => parseRate(typed)).toThrow('such as 200');
});

test('a maximum is a whole number, which may be 0', () => {
  expect(['0', '50000', '  7  '].map(parseMaximum)).toEqual([0, 50_000, 7]);
  for (const typed of ['', '-1', '1.5', '50,000', '5k']) expect(() => parseMaximum(typed)).toThrow('such as 50000');
});

test.each([
  [false, {}, [], undefined],
  [false, { '--max': 0 }, [], '--max has no effect on a count. Add --delete, or leave it out.'],
  [true, { '--yes': true, '--max': 0 }, [], undefined],
  [true, {}, ['stdin', 'stderr'], undefined],
  [true, {}, ['stdin'], expect.stringContaining('--delete asks for a confirmation')],
  [true, {}, ['stderr'], expect.stringContaining('Add --yes')],
] as const)('with --delete %s, %j and the terminals %j', async (isSet, options, terminals, expected) => {
  let message;
  await asProcess({ cwd: tmpdir(), env: {} }, async () => {
    for (const name of terminals) process[name].isTTY = true;
    checkChangeOptions('--delete', isSet, { '--yes': undefined, ...options });
    return 0;
  }).catch((error) => ({ message } = error));
  expect(message).toEqual(expected);
});
