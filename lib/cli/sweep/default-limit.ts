import { defaultTtlOf } from '../../core/group-state';
import { lifetimeOf } from '../../core/ttl';
import type { DescribedGroup } from '../../stores/online/describe-group';
import type { Aws } from '../aws';
import { explain } from '../errors';
import { withTimeLimit } from '../time-limit';
import type { WaitingLimit } from '../waiting-limit';
import { StackSearch } from './declared-ttl';

/** Throws unless the live TTL is safe to delete by. One that was changed by hand, or mistyped, must not empty the group. */
export async function checkDefaultLimit(aws: Aws, group: DescribedGroup, waiting: WaitingLimit): Promise<void> {
  const live = defaultTtlOf(group);
  const refusal = (why: string): Error =>
    new Error(
      `${group.FeatureGroupName} has a default TTL of ${live.toString()}${why} Nothing was deleted. ` +
        'Pass the right limit as --older-than.',
    );
  const readStacks = <Result>(read: () => Promise<Result>): Promise<Result> =>
    read().catch((error: unknown) => {
      throw refusal(`, which could not be compared with what the stacks declare. ${explain(error)}`);
    });
  if (waiting.note) throw refusal(`. ${waiting.note}`);

  const search = new StackSearch(aws, group);
  const declarations = await readStacks(() => withTimeLimit('CloudFormation', (signal) => search.findTtls(signal)));
  const other = declarations.find(({ ttl }) => lifetimeOf(ttl) !== lifetimeOf(live));
  if (other) {
    throw refusal(
      `, but the stack ${other.stack.name} declares ${other.ttl.isNone ? 'no TTL' : other.ttl.toString()}.`,
    );
  }
  if (waiting.state !== 'unknown') return;
  const stack = await readStacks(() => withTimeLimit('CloudFormation', () => search.findEnforcer(declarations)));
  if (stack) {
    throw refusal(`, which may still be in the waiting period of the enforcer in ${stack.name}. ${waiting.reason}`);
  }
}
