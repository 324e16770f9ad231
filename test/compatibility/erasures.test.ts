import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../enforcer/account';
import { ErasureScene } from '../erase/enforcer-scene';

// An enforcer's bucket after three daily runs on a request for Ann and one other. Change nothing in it.
const STORED: Record<string, string> = JSON.parse(readFileSync(join(__dirname, 'erasure-format-1.json'), 'utf8'));

test('after an upgrade, an open request keeps its receipt, its counts and the time that it has waited', async () => {
  const scene = await ErasureScene.with({}, []);
  for (const [key, body] of Object.entries(STORED)) scene.workBucket.put(key, body);
  scene.clock.advance(2 * DAY);
  const report = async () => JSON.parse((await scene.command('report', '--erasure', 'DSAR-1', '--json')).stdout);
  const stores = Array(3).fill({ found: 1, erased: 1, left: 0 });
  expect(await report()).toMatchObject({ result: 'not-complete', receipts: [{ foundNowhere: 1, stores }] });

  await scene.runDaily(6);
  expect(await report()).toMatchObject({ result: 'complete', receipts: [{ foundNowhere: 1, stores }] });
  expect(scene.runtime.metric('Findings').filter(Boolean)).toEqual([]);
});
