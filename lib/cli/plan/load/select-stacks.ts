import picomatch from 'picomatch';
import { show } from '../../../core/problems';
import { listSome } from '../../../core/words';
import type { StackArtifact } from './assembly';

/** The stacks that `--stack` chooses. As with `cdk`, a pattern that starts with "!" leaves stacks out. */
export function selectStacks(stacks: readonly StackArtifact[], typed: readonly string[] = []): StackArtifact[] {
  const patterns = typed.map((pattern) => pattern.trim());
  const isExclusion = (pattern: string): boolean => /^!(?!\()/.test(pattern);
  const wanted = patterns.filter((pattern) => !isExclusion(pattern)).flatMap((pattern) => matching(stacks, pattern));
  const unwanted = patterns.filter(isExclusion).flatMap((pattern) => matching(stacks, pattern.slice(1)));
  const selected = stacks.filter(
    (stack) => (wanted.length === 0 || wanted.includes(stack)) && !unwanted.includes(stack),
  );
  if (selected.length === 0)
    throw new Error('The --stack options leave out every stack. Remove one that starts with "!".');
  return selected;
}

/** Reads `pattern` as a stack's name or path, or else as a stage's path, or else as a glob. */
function matching(stacks: readonly StackArtifact[], pattern: string): StackArtifact[] {
  const path = pattern.replace(/^\/|\/$/g, '');
  const found = [
    stacks.filter(({ stackName, hierarchicalId }) => stackName === path || hierarchicalId === path),
    stacks.filter(({ hierarchicalId }) => hierarchicalId.startsWith(`${path}/`)),
    stacks.filter(({ hierarchicalId }) => path !== '' && picomatch.isMatch(hierarchicalId, path)),
  ].find((matches) => matches.length > 0);
  if (found) return found;
  const paths = stacks.map(({ hierarchicalId }) => hierarchicalId);
  throw new Error(`The app has no stack ${show(pattern)}. Pass one of ${listSome(paths, 20)}.`);
}
