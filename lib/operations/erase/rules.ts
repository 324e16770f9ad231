import { findingsOf, notChecked, problem, type Count } from '../../core/finding';
import { show } from '../../core/problems';
import { count as countOf, listSome } from '../../core/words';

// No rule has an identifier or the name of an object in its details.

/** Records, files or items, and why something could not be done to them. */
export type Places = Count<{
  readonly noun: string;
  readonly reasons: readonly string[];
  readonly folders: readonly string[];
}>;

type Left<More> = Count<{ readonly unit: string } & More>;

function describePlaces({ count, noun, reasons, folders }: Places): string {
  return `${countOf(count, noun)}${folders.length > 0 ? ` in ${listSome(folders, 5)}` : ''} (${reasons.join('; ')})`;
}

function describeLeft({ count, unit, traces }: Left<{ traces: number }>): string {
  return [count > 0 && countOf(count, unit), traces > 0 && countOf(traces, 'metadata file')]
    .filter(Boolean)
    .join(' and ');
}

export const ERASURE_RULES = {
  'erasure-found': problem<Left<{ traces: number }>>('The people were found, and have not been erased.', (details) => ({
    text: `The people are in ${describeLeft(details)}.`,
  })),
  'erasure-left': problem<Left<{ refused?: Places }>>(
    'The people are still there after an erasure.',
    ({ count, unit, refused }) => ({
      text: `The people are still in ${countOf(count, unit)}.${refused ? ` Not changed: ${describePlaces(refused)}.` : ''}`,
      fix: refused
        ? 'Remove the cause, or erase the people there with a job of your own. Then look again.'
        : 'If no other finding says why, they were written again, or AWS kept them. Stop the writer, and look again.',
    }),
  ),
  'erasure-needs-vacuum': problem<Left<{ traces: number; after: string }>>(
    'Queries no longer show the people, but Iceberg still keeps their files.',
    (details) => ({
      text: `Queries no longer show the people, but Iceberg keeps ${describeLeft(details)} with them in S3.`,
      fix:
        `An erasure after ${details.after} removes what only snapshots keep. A current manifest stays until a later ` +
        "write replaces it, or until you run Spark's rewrite_manifests.",
    }),
  ),
  'erasure-not-read': notChecked<Places>('Some data could not be read, so it may hold the people.', (places) => ({
    text: `It is not known whether the people are in ${describePlaces(places)}.`,
    fix: 'Make them readable, or remove them if SageMaker did not write them. Then look again.',
  })),
  'erasure-number-spelling': notChecked<Count>(
    'The store holds the subject as a number, so it cannot tell 007 from 7.',
    ({ count }) => ({
      text: `The store holds the subject as a number. ${countOf(count, 'identifier')} with extra zeros, a plus sign or an exponent could be another person's there, and ${count === 1 ? 'was' : 'were'} left out.`,
      fix: 'If 007 and 7 are the same person, make a request for 7.',
    }),
  ),
  'erasure-items-in-doubt': notChecked<Count>("Items that may be other people's too were left.", ({ count }) => ({
    text: `In ${countOf(count, 'item')}, the identifier is inside a set, a list or a map, or is a Number that the request spells otherwise, as 007 for 7.`,
    fix: 'Change those items with a job of your own. If 007 and 7 are the same person, make a request for 7.',
  })),
  'erasure-attribute-unseen': notChecked<{ attribute: string }>(
    "No item has the subject's attribute, so its name may be wrong.",
    ({ attribute }) => ({
      text: `No item has the top-level attribute ${show(attribute)}.`,
      fix: 'Check its spelling and case. If it is right, no item has it now, so the people are not in it.',
    }),
  ),
  'erasure-subject-unusable': notChecked<{ feature: string; type?: string }>(
    "The group lacks the subject's feature, or it is not a String or an Integral.",
    ({ feature, type }) => ({
      text: type
        ? `The feature ${show(feature)} is ${type}, and only a String or an Integral can be matched exactly.`
        : `The group has no feature ${show(feature)}.`,
      fix: 'Name the feature that holds the identifier.',
    }),
  ),
};

export const erasureFinding = findingsOf(ERASURE_RULES);
