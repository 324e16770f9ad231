import { GLUE_LAYOUT } from '../../lib/stores/offline/layout';

const FOLDER = 'data/year=2020/month=01/day=01/hour=00/';
const spanTo = (end: string, start = '2020-01-01T00:00:00Z') => ({ start: Date.parse(start), end: Date.parse(end) });
/** Without a name that SageMaker gave it, a file may hold rows from any time zone. */
const WITH_MARGIN = '2020-01-01T13:00:00Z';

test.each([`backup/${FOLDER}rows`, `backup/${FOLDER}20200101T000000Z_a.parquet`])('%s has no event times', (path) => {
  expect(GLUE_LAYOUT.object(path)).toBe('stray');
});

test('a file that is named after a day that does not exist has none either', () => {
  expect(GLUE_LAYOUT.object('data/year=2020/month=02/day=30/hour=00/20200230T000000Z_a.parquet')).toBe('stray');
});

test.each([
  ['20200101T000000Z_a.parquet', '2020-01-01T01:00:00Z'],
  ['20200101T005959Z_aB3.parquet', '2020-01-01T01:00:00Z'],
  ['20200101T010000Z_a.parquet', '2020-01-01T01:00:01Z'],
  ['20200102T000000Z_a.parquet', '2020-01-02T00:00:01Z'],
  ['20200201T000000Z_a.parquet', '2020-02-01T00:00:01Z'],
  ['20210101T000000Z_a.parquet', '2021-01-01T00:00:01Z'],
  ['20200229T235959Z_a.parquet', '2020-03-01T00:00:00Z'],
  ['20200229T010203Z_a.parquet', '2020-02-29T01:02:04Z'],
  ...['20200230T000000Z', '20200229T240000Z', '20200229T006000Z', '20200229T000060Z', '20200101T006000Z'].map(
    (noTime) => [`${noTime}_a.parquet`, WITH_MARGIN],
  ),
  ...['_a.parquet.copy', '_a-copy.parquet', '_.parquet'].map((ending) => [`20200101T000000Z${ending}`, WITH_MARGIN]),
])('the rows of a file named %s end at %s', (name, end) => {
  expect(GLUE_LAYOUT.object(FOLDER + name)).toEqual(spanTo(end));
});

test('files of two folders in turn each get the hour of their own folder', () => {
  const hours = ['00', '00', '01', '00'];
  const paths = hours.map((hour) => `data/year=2020/month=01/day=01/hour=${hour}/20200101T${hour}0000Z_a.parquet`);

  expect(paths.map(GLUE_LAYOUT.object)).toEqual(
    hours.map((hour) => spanTo(`2020-01-01T0${+hour + 1}:00:00Z`, `2020-01-01T${hour}:00:00Z`)),
  );
});
