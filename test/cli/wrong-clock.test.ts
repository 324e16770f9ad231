import { eachWorld, type World } from './world';
import { withClockAhead } from './wrong-clock';

let world: World;
eachWorld((next) => (world = next));

// On a clock that is behind, the last report of an enforcer that has stopped would still look fresh.
test.each([
  ['report', -10, []],
  ['report', 10, []],
  ['audit', -10, ['--max=30d']],
  ['audit', 10, ['--max=30d']],
])("%s judges at AWS's time on a machine whose clock is %d days ahead", async (command, days, args) => {
  const { startedAt } = await withClockAhead(days, () => world.json(command, ...args));

  expect(Math.abs(Date.parse(startedAt) - Date.now())).toBeLessThan(3_600_000);
});
