import { MAX_IDENTIFIER_BYTES } from './record-rules';
import { formatNumber } from './words';

/** The most identifiers in one request. */
export const MAX_IDENTIFIERS = 1_000_000;

/** In an enforcer's own bucket: the requests, and its list of those that it has read. */
export const ERASURE_PREFIX = 'erasure/';
export const REQUESTS_PREFIX = `${ERASURE_PREFIX}requests/`;
export const LEDGER_KEY = `${ERASURE_PREFIX}ledger.json`;
export const LEDGER_COPY_KEY = `${ERASURE_PREFIX}ledger-copy.json`;

/** Where an enforcer writes receipts, in its report bucket. */
export const RECEIPTS_PREFIX = 'receipts/';

/** How the names of the temporary Glue tables start, from which Athena reads identifiers. */
export const IDENTIFIER_TABLE_PREFIX = 'feature_ttl_identifiers_';

/** A kind of identifier, such as `user`. */
export const SUBJECT_NAME = /^[a-zA-Z][\w-]{0,63}$/;

const MAX_REFERENCE_LENGTH = 100;
/** A shorter identifier can be in a reference by chance. */
const TELLING_LENGTH = 6;
const SCIENTIFIC = /^-?\d([.,]\d+)?E\+\d+$/i;

/** What anyone can submit to an enforcer. Later versions read it, so a member is never renamed. */
export interface ErasureRequest {
  readonly formatVersion: 1;
  readonly reference: string;
  readonly subject: string;
  readonly identifiers: readonly string[];
}

export const TOO_MANY = `has over ${formatNumber(MAX_IDENTIFIERS)} identifiers. Split it into several requests.`;

/** The rest of a sentence that says why `text` can't be an identifier. It never quotes it. */
export function identifierProblem(text: string): string | undefined {
  if (text === '') return 'is empty. Fill it in, or remove it.';
  if (SCIENTIFIC.test(text)) {
    return 'is a number in scientific notation, so a spreadsheet has lost its last digits. Export it again as text.';
  }
  if (/[\p{Cs}\uFFFD]/u.test(text)) return 'is not in UTF-8. Save it as UTF-8 text, or as "CSV UTF-8".';
  return Buffer.byteLength(text) > MAX_IDENTIFIER_BYTES
    ? `takes more than the ${formatNumber(MAX_IDENTIFIER_BYTES)} bytes that an identifier can have. Correct it.`
    : undefined;
}

/** The same for a reference, which stays in receipts and messages. */
export function referenceProblem(reference: string, identifiers: readonly string[] = []): string | undefined {
  if (reference === '' || reference.length > MAX_REFERENCE_LENGTH || /\p{C}/u.test(reference)) {
    return `must be 1 to ${MAX_REFERENCE_LENGTH} printable characters, such as a ticket's number.`;
  }
  const isTelling = (text: string): boolean =>
    text === reference || (text.length >= TELLING_LENGTH && reference.includes(text));
  return identifiers.some(isTelling)
    ? "holds one of the identifiers, which the receipt would then keep. Use a ticket's number."
    : undefined;
}

/** A reference as one part of an S3 key. */
export function referenceInKey(reference: string): string {
  // HTTP clients would read a part of only dots as a folder above.
  return encodeURIComponent(reference).replace(/^\./, '%2E');
}
