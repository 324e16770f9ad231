import { checkSequences } from './model';

test('no record or item goes early, none stays past the worst case, and no identifier is seen', () =>
  checkSequences(4, 1));
