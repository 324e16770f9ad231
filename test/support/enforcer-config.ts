import { limitOf } from '../../lib/hosts/enforcer/history';

export const target = (Value: number, more = {}): any => ({
  store: 'online',
  name: 'g',
  path: 'G',
  ttl: { Unit: 'Days', Value },
  ...more,
});

export const days = (count: number) => limitOf(target(count));

export const CONFIG: any = {
  formatVersion: 1,
  mode: 'ENFORCE',
  stackId: 'stack',
  intervalSeconds: 86_400,
  waitingPeriodSeconds: 3 * 86_400,
  fullScanIntervalSeconds: 7 * 86_400,
  rate: 5,
  workers: 2,
  workBucket: 'b',
  reportBucket: 'b',
  functions: {},
  targets: [target(1, { name: 'other' }), target(30)],
};
