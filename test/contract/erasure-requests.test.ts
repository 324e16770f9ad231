import { ErasureScene } from '../erase/enforcer-scene';
import { PERSON } from '../erase/shop';
import type { EnforcerCall } from '../rehearsal/enforcer-runtime';
import { S } from '../support/fake-table';
import { DAY, MINUTE } from './data';

// No request is lost, closed early or given a wrong last receipt, wherever a run crashes and whichever runs overlap.

const each = (text: string) => ['online', 'offline', 'table'].map((store) => `${store} ${text}`);
const COMPLETE = ['complete', ...each('erased 1/1/0')];

/** The next run can close DSAR-1, which is for Ann. It is the first to see DSAR-2, which is for Bob. */
async function oneDueAndOneNew(): Promise<ErasureScene> {
  const scene = await ErasureScene.with();
  // A table in which no item has the attribute would be a finding.
  scene.table('carts').put({ other: { user_id: S('bystander') } });
  scene.submit(['ann']);
  await scene.run();
  scene.clock.advance(9 * DAY);
  scene.submit(['bob'], 'DSAR-2');
  return scene;
}

const requestKeys = (scene: ErasureScene) => scene.objects('erasure/requests/').map(([key]) => key.split('/')[2]);

/** What has to be true at any moment, also between two calls. Late data for Bob can still arrive. */
function expectNothingLostOrEarly(scene: ErasureScene): void {
  expect(requestKeys(scene)).toContain('DSAR-2');
  expect(scene.receipts('DSAR-2').filter(({ status }) => status !== 'open')).toEqual([]);
  if (!requestKeys(scene).includes('DSAR-1')) expect(scene.status()).toEqual(COMPLETE);
}

async function expectBothToComplete(scene: ErasureScene): Promise<void> {
  for (let run = 0; run < 2 && requestKeys(scene).length > 0; run++) await scene.runDaily(1, 9);
  expect([scene.status(), scene.status('DSAR-2')]).toEqual([COMPLETE, COMPLETE]);
  expect([scene.receipts().length, scene.receipts('DSAR-2').length, scene.runtime.denied]).toEqual([1, 1, []]);
  expect(JSON.stringify([scene.objects('erasure/'), scene.visibleText, await scene.shop.names()])).not.toContain(
    PERSON,
  );
}

// A crash at any other call leaves in S3 what a crash after the last change before it leaves.
describe.each(['read-requests', 'close-requests'])('a crash in %s', (action) => {
  /** Crashes after change number `number`. Gives nothing if there are fewer. */
  async function runWithCrash(number: number, retriesCrash: boolean): Promise<ErasureScene | undefined> {
    const scene = await oneDueAndOneNew();
    let changes = 0;
    scene.runtime.beforeCall = ({ service, operation, request, crash }) => {
      if (request.action !== action || service !== 's3') return;
      if (changes === number && retriesCrash) crash();
      else if (/^(Put|Delete)/.test(operation) && ++changes === number) crash(true);
    };
    await scene.run();
    scene.runtime.beforeCall = undefined;
    return changes >= number ? scene : undefined;
  }

  test('after each of its changes is made good by the retry', async () => {
    let number = 1;
    for (let scene; (scene = await runWithCrash(number, false)); number++) {
      expect([scene.status(), requestKeys(scene), scene.receipts('DSAR-2').length]).toEqual([COMPLETE, ['DSAR-2'], 1]);
      expect(scene.status('DSAR-2')).toEqual(['open', ...each('watched 1/1/0')]);
    }
    expect(number).toBeGreaterThan(4);
  });

  test('at the start or after each of its changes, and in every retry, is made good by later runs', async () => {
    let number = 0;
    for (let scene; (scene = await runWithCrash(number, true)); number++) {
      expectNothingLostOrEarly(scene);
      await expectBothToComplete(scene);
    }
    expect(number).toBeGreaterThan(4);
  });
});

describe('two runs that overlap', () => {
  const at = (action: string, operation: string, key: RegExp) => (call: EnforcerCall) =>
    call.request.action === action && call.operation === operation && key.test(call.input.Key);

  async function runTwo(scene: ErasureScene, isMoment: (call: EnforcerCall) => boolean, laterMs = 0): Promise<void> {
    let second: Promise<unknown> | undefined;
    // The first run waits at that call until the second has ended.
    scene.runtime.beforeCall = (call) =>
      !second && isMoment(call) && (second = scene.clock.sleep(laterMs).then(() => scene.runtime.start().ended));
    await scene.run();
    expect(second).toBeDefined();
  }

  test.each<[string, (call: EnforcerCall) => boolean]>([
    ['as the first writes the ledger', at('read-requests', 'PutObject', /^(?!receipts|work)/)],
    ['as the first writes a first receipt', at('read-requests', 'PutObject', /^receipts/)],
    ['as the first writes the identifiers', at('read-requests', 'PutObject', /identifiers/)],
    ['as the first deletes an item', ({ operation }) => operation === 'DeleteItem'],
    ['as the first writes a last receipt', at('close-requests', 'PutObject', /DSAR-1/)],
    ["as the first deletes a request's file", at('close-requests', 'DeleteObject', /DSAR-1/)],
  ])('the second comes %s', async (_, isMoment) => {
    const scene = await oneDueAndOneNew();
    await runTwo(scene, isMoment);
    expectNothingLostOrEarly(scene);
    expect(await scene.shop.names()).toEqual([[], [], []]);
    await expectBothToComplete(scene);
  });

  test('the slower one does not take back the last receipt that the other has written', async () => {
    const scene = await ErasureScene.with();
    scene.submit(['ann']);
    await scene.run();
    // Late data has had its time when the second run begins, and had not when the first did.
    scene.clock.advance(7 * DAY + 59 * MINUTE);
    await runTwo(scene, at('close-requests', 'PutObject', /DSAR-1/), 2 * MINUTE);
    await scene.runDaily(1);
    expect([requestKeys(scene), scene.status()]).toEqual([[], COMPLETE]);
  });
});
