import { targetKey, type EnforcerConfig } from '../../../core/enforcer-config';
import type { Finding } from '../../../core/finding';
import { holdOfFinding } from '../../../core/legal-hold';
import type { Receipt } from '../../../reports/receipt';
import { placeOf } from '../../../reports/wording';
import type { Invocation } from '../run';
import { ttlKeysOf } from './hold-wait';
import { aboutStore, type ErasureOutcome } from './outcome';
import { refusalOf, type KnownStore } from './receipts';
import type { Entry } from './request-files';

// The findings of stores and requests, as the overview and the messages have them.

/** Said once, and not for each request. */
export function storeFindings(known: KnownStore): ErasureOutcome['findings'] {
  const { findings = [], wait } = Object.keys(known.subjects).length > 0 ? known.history : {};
  return findings.map((finding) => {
    const which = finding.rule === 'erasure-resumes' ? [wait?.at] : (holdOfFinding(finding)?.references ?? []);
    return { ...finding, text: `${placeOf(known)}: ${finding.text}`, about: aboutStore(known, which) };
  });
}

/** That a hold was placed or lifted, unless a run that keeps a TTL of the group or table tells of it. */
export function holdNotes(known: KnownStore, { targets }: EnforcerConfig): ErasureOutcome['findings'] {
  if (targets.some((target) => ttlKeysOf(known).includes(targetKey(target)))) return [];
  return storeFindings(known).filter(({ rule }) => rule === 'legal-hold' || rule === 'erasure-will-wait');
}

export function requestFindings(
  invocation: Invocation,
  entry: Entry,
  receipt: Receipt | undefined,
  said: ReadonlySet<Finding>,
): ErasureOutcome['findings'] {
  if (!receipt) return [{ ...refusalOf(invocation, entry), about: entry.id }];
  const { reference } = receipt;
  const ofStores = receipt.stores.flatMap(({ store, name, findings }) =>
    findings
      .filter((finding) => !said.has(finding))
      .map((finding) => ({
        ...finding,
        text: `${reference}, ${placeOf({ name, store })}: ${finding.text}`,
        about: `${entry.id}/${store}/${name}`,
        reference,
      })),
  );
  const own = receipt.findings.map((one) => ({
    ...one,
    text: `${reference}: ${one.text}`,
    about: entry.id,
    reference,
  }));
  return [...own, ...ofStores];
}
