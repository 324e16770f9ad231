import { AspectPriority, Aspects, Stage, type IAspect } from 'aws-cdk-lib';
import { Construct, type IConstruct } from 'constructs';
import { isToken } from '../cdk/tokens';
import { HOLD_TAG_PREFIX } from '../core/legal-hold';
import { refuseProblems, show } from '../core/problems';
import { coverageProblems } from './coverage';
import { tagManagerOf } from './stores';

/** A tag's key has at most 128 characters. */
const MAX_REFERENCE_LENGTH = 128 - HOLD_TAG_PREFIX.length;
/** What both SageMaker and DynamoDB allow in a key, and CloudFormation gives back unchanged. */
const REFERENCE = /^[\w.:/=+-]+( [\w.:/=+-]+)*$/;
/** Higher than that of `Tags.of().remove()`, so that only removing the hold lifts it. */
const TAG_PRIORITY = 1_000;

/**
 * Stops every deletion, repair and erasure by this package in the feature groups and tables of a scope.
 *
 * A hold is a tag, and adds no resource. AWS's own TTL goes on deleting online records and table items.
 *
 * @example
 * declare const orders: FeatureGroupWithTtl;
 * LegalHold.of(orders).add('LH-42');
 */
export class LegalHold {
  /** The holds of a `FeatureGroupWithTtl`, of a table, or of all of those in a construct, stack, stage or app. */
  public static of(scope: IConstruct): LegalHold {
    if (!Construct.isConstruct(scope)) {
      throw new Error(
        `LegalHold.of() got ${show(scope)}, but needs a construct. Pass a group, a table or their stack.`,
      );
    }
    return new LegalHold(scope);
  }

  private constructor(private readonly scope: IConstruct) {}

  /**
   * Places a hold. A group or table can have several, and is held until the last one is removed.
   *
   * @param reference your name for the case, such as `LH-42`. Reports and messages show it, so don't name a person.
   */
  public add(reference: string): void {
    const { scope } = this;
    refuseProblems(scope.node.path || 'App', referenceProblems(reference));
    const tagged = new Set<IConstruct>();
    const aspect: IAspect = {
      visit: (node) => {
        const tags = tagManagerOf(node);
        tags?.setTag(HOLD_TAG_PREFIX + reference, 'held', TAG_PRIORITY);
        if (tags) tagged.add(node);
      },
    };
    // An aspect doesn't enter a stage.
    for (const one of scope.node.findAll()) {
      if (one === scope || Stage.isStage(one)) Aspects.of(one).add(aspect, { priority: AspectPriority.MUTATING });
    }
    scope.node.addValidation({ validate: () => coverageProblems(scope, reference, tagged) });
  }
}

function referenceProblems(reference: unknown): string[] {
  if (isToken(reference))
    return ["a legal hold's reference is a token, but it is part of a tag's key. Pass plain text."];
  if (typeof reference === 'string' && REFERENCE.test(reference) && reference.length <= MAX_REFERENCE_LENGTH) return [];
  return [
    `a legal hold's reference is ${show(reference)}. Use 1 to ${MAX_REFERENCE_LENGTH} ASCII letters, digits and ` +
      '_ . : / = + -, with single spaces between words, such as "LH-42".',
  ];
}
