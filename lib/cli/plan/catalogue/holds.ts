import { AWS_TTL_GOES_ON, holdNames, type Hold } from '../../../core/legal-hold';
import { passing } from './plan-rule';

type References = Pick<Hold, 'references'>;

/** The changes to legal holds, and to what AWS deletes under one. */
export const PLAN_HOLD_RULES = {
  'hold-lifted': passing('in-place', 'deletes-sooner')<References>(
    'A group or table loses its last legal hold.',
    ({ references }) => ({
      text:
        `The deployment lifts ${holdNames(references)}, and no other is left. The commands can delete at once. ` +
        'An enforcer that has seen the hold starts its waiting period again, and then deletes all that is past the limit, ' +
        'and erases the people of open requests.',
      fix: 'Check that whoever asked for the hold has agreed.',
    }),
  ),
  'held-ttl-shortened': passing('in-place', 'deletes-sooner', ['problem'])<References>(
    "A held group's TTL gets shorter, or a held table's TTL is turned on, which exits with 2.",
    ({ references }) => ({
      text: `It is under ${holdNames(references)}, but a hold doesn't stop this change of its TTL. ${AWS_TTL_GOES_ON}`,
      fix: 'Leave the TTL as it is until the hold has ended, or pass --allow held-ttl-shortened:CONSTRUCT.',
    }),
  ),
  // It keeps data for longer, but no pipeline should delay a hold.
  'hold-placed': passing('in-place', 'none')<References>('A group or table gets a legal hold.', ({ references }) => ({
    text: `The deployment places ${holdNames(references)}, so this package deletes, repairs and erases nothing in it. ${AWS_TTL_GOES_ON}`,
  })),
};
