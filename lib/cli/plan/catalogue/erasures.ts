import { show } from '../../../core/problems';
import { passing } from './plan-rule';

interface Subject {
  readonly path: string;
  readonly subject: string;
  readonly attribute: string;
}

/** The changes to where an enforcer in `ENFORCE` mode erases people. */
export const PLAN_ERASURE_RULES = {
  'erasures-start': passing('in-place', 'deletes-sooner')<Subject>(
    'A group or table gets a subject, or its enforcer starts to enforce.',
    ({ path, subject, attribute }) => ({
      text: `Requests for the subject ${subject} will erase from ${path} by ${show(attribute)}. Open requests do so at the next run.`,
      fix: `Check that ${show(attribute)} holds that kind of identifier. The same text can be someone else in another kind.`,
    }),
  ),
  'erasures-stop': passing('in-place', 'keeps-longer')<Subject>(
    'A group or table loses a subject, or its enforcer stops enforcing.',
    ({ path, subject, attribute }) => ({
      text: `Requests for the subject ${subject} will no longer erase from ${path} by ${show(attribute)}.`,
    }),
  ),
};
