import fc from 'fast-check';
import { glueKey } from '../operations/offline-scene';
import { awsError } from '../support/in-process';
import { parquetOf } from '../support/parquet';
import { currentRows, filesScene, row } from './scene';

const NAMES = ['ann', 'bob', 'cyd', 'dee'];
const KILL = new TypeError('The process was killed.');

/** The versions of one file, oldest first, each with the names of its rows. */
const FILE = fc.array(fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 4 }), {
  minLength: 1,
  maxLength: 3,
});

test('a kill or a lost answer at any call loses no row of anyone else, and the next run finishes', async () => {
  const property = fc.asyncProperty(
    fc.array(FILE, { minLength: 1, maxLength: 3 }),
    fc.subarray(NAMES, { minLength: 1, maxLength: 2 }),
    fc.constantFrom(undefined, 'Enabled' as const, 'Suspended' as const),
    fc.constantFrom('before the call', 'after the call', 'lost answer'),
    async (files, erased, versioning, moment) => {
      for (let calls = 1, wasReached = true; wasReached; calls++) {
        const { bucket, s3, erase, holds } = filesScene({ versioning: versioning && 'Enabled' });
        for (const [file, versions] of files.entries()) {
          for (const names of versions) {
            bucket.put(glueKey(`2027-03-0${file + 1}T00`), parquetOf(names.map((id, at) => row(id, { file, at }))));
          }
        }
        bucket.versioning = versioning;
        const others = async () =>
          (await currentRows(bucket)).filter(({ user_id }) => !erased.includes(String(user_id)));
        const wanted = await others();

        const call = s3.call.bind(s3);
        let made = 0;
        s3.call = async (operation, input) => {
          // The listing changes nothing, so only the calls about objects are counted.
          const number = input.Key ? ++made : made;
          if (moment === 'lost answer') {
            const answer = await call(operation, input);
            return input.Key && number === calls ? Promise.reject(awsError('InternalError', 500)) : answer;
          }
          if (number === calls && input.Key && moment === 'after the call') await call(operation, input);
          return number >= calls ? Promise.reject(KILL) : call(operation, input);
        };
        await erase(erased).catch((error) => expect(error.cause).toBe(KILL));
        wasReached = made >= calls;
        expect(await others()).toEqual(wanted);

        s3.call = call;
        expect((await erase(erased)).isClean).toBe(true);
        expect([await currentRows(bucket), erased.filter((name) => holds(name))]).toEqual([wanted, []]);
      }
    },
  );
  await fc.assert(property, { seed: 22, numRuns: 30 });
});
