import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SageMaker } from '@aws-sdk/client-sagemaker';
import { refuseIfHeld } from '../../lib/cli/flow/holds';
import { holdFindings } from '../../lib/cli/plan/rules/holds';
import { AWS_TTL_GOES_ON, holdFinding } from '../../lib/core/legal-hold';
import { HELD_WORST_CASE, underHold } from '../../lib/reports/held';
import { groupHold, tableHold } from '../../lib/stores/holds';
import { answeredBy } from '../support/in-process';

// How a hold is read from tags, and what it makes of findings.

/** People type this key by hand, so it must never change. */
const tag = (reference: string) => ({ Key: `cdk-feature-store-ttl:hold:${reference}`, Value: '' });

test.each<[string, (answer: (operation: string, input: any) => unknown) => unknown]>([
  ['group', (answer) => groupHold(answeredBy(new SageMaker(), answer), 'arn')],
  ['table', (answer) => tableHold(answeredBy(new DynamoDB(), answer), 'arn')],
])("a %s's holds are read from every page of its tags, also after an empty one", async (_, read) => {
  const pages = [
    { Tags: [{ Key: 'team', Value: 'ml' }, tag('B')], NextToken: '1' },
    { NextToken: '2' },
    { Tags: [tag('A')] },
  ];
  expect(await read((__, { NextToken = 0 }) => pages[NextToken])).toEqual({ references: ['A', 'B'] });
});

test('a command is refused only under a hold, and is told how to lift it', () => {
  expect(() => refuseIfHeld('sessions', undefined)).not.toThrow();
  expect(() => refuseIfHeld('sessions', { references: ['A'] })).toThrow(`remove its tag "${tag('REFERENCE').Key}"`);
});

describe('under a hold', () => {
  const levelOf = (rule: string, details = {}) =>
    underHold([{ rule, level: 'problem', text: '', details }, holdFinding({ references: ['A'] })])[0]!.level;

  test.each(['records-outliving', 'offline-past-worst-case', 'offline-manifests-keep-values', 'ttl-over-limit'])(
    '%s is a note',
    (rule) => expect(levelOf(rule)).toBe('note'),
  );

  test('a changed TTL stays a problem only if AWS deletes sooner', () => {
    const levels = [29, 30, 31, null].map((liveSeconds) => levelOf('ttl-drift', { liveSeconds, limitSeconds: 30 }));
    expect(levels).toEqual(['problem', 'note', 'note', 'note']);
  });

  test("the worst case says that AWS's TTL goes on", () => {
    expect(JSON.stringify(HELD_WORST_CASE)).toContain(AWS_TTL_GOES_ON);
  });
});

describe('for plan', () => {
  const table = (...replicas: string[][]) => ({
    type: 'AWS::DynamoDB::GlobalTable',
    properties: { Replicas: replicas.map((references) => ({ Tags: references.map(tag) })) },
  });
  async function planned(before: object | undefined, declared: object) {
    const readHold = jest.fn(async () => ({ references: ['A'] }));
    const findings = await holdFindings({ before, declared } as any, [], readHold);
    return [findings.map(({ rule }) => rule), readHold.mock.calls.length];
  }

  test('a hold that one replica loses is lifted', async () => {
    expect(await planned(table(['A'], ['A']), table(['A'], []))).toEqual([['hold-lifted'], 1]);
  });

  test('tags are not read if no hold goes and no TTL gets shorter', async () => {
    expect(await planned(undefined, table(['A'], ['A']))).toEqual([['hold-placed'], 0]);
  });
});
