import { identifierProblem, MAX_IDENTIFIERS, referenceProblem, SUBJECT_NAME, TOO_MANY } from '../../../core/erasure';
import { parseJson } from '../../../core/json';
import { isObject } from '../../../core/problems';
import { listSome } from '../../../core/words';

const MEMBERS = ['formatVersion', 'reference', 'subject', 'identifiers'];

/** As much of a request as is safe to keep. With a `problem`, it has no identifiers. */
export interface ParsedRequest {
  readonly reference?: string;
  readonly subject?: string;
  readonly identifiers: readonly string[];
  /** It quotes nothing from the file, in which any text could be an identifier. */
  readonly problem?: string;
}

/** @param subjects those that the enforcer's targets have */
export function parseRequest(bytes: Uint8Array, subjects: readonly string[]): ParsedRequest {
  const request = parseJson(new TextDecoder().decode(bytes));
  if (!isObject(request)) return { identifiers: [], problem: 'It is not a JSON object in UTF-8.' };
  const { formatVersion, subject } = request;
  const listed: unknown[] = [request.identifiers ?? []].flat();
  // A larger number has lost digits in most languages.
  const texts = listed.map((one) => (typeof one === 'string' || Number.isSafeInteger(one) ? String(one) : undefined));
  const identifiers = [...new Set(texts)].filter((text) => text !== undefined);

  const typed = typeof request.reference === 'string' ? request.reference.trim() : '';
  // A request in the wrong form can have its identifiers anywhere.
  const others = Object.entries(request).filter(
    ([member]) => !['formatVersion', 'reference', 'subject'].includes(member),
  );
  const isWellFormed = others.length === 1 && Array.isArray(request.identifiers) && !texts.includes(undefined);
  const aboutReference = referenceProblem(
    typed,
    isWellFormed ? identifiers : JSON.stringify(others).split(/[\s"',;:[\]{}]+/),
  );
  const isKnown = typeof subject === 'string' && SUBJECT_NAME.test(subject) && subjects.includes(subject);
  const wrong = texts.findIndex((text) => text === undefined || identifierProblem(text) !== undefined);
  const problem = [
    formatVersion !== 1 && 'Its formatVersion must be the number 1.',
    // One such as "dryRun" would be a wish that is ignored.
    Object.keys(request).some((member) => !MEMBERS.includes(member)) && `It may have only ${MEMBERS.join(', ')}.`,
    aboutReference && `Its reference ${aboutReference}`,
    !isKnown && `Its subject must be one of: ${listSome(subjects)}.`,
    (!Array.isArray(request.identifiers) || listed.length === 0) && 'Its identifiers must be a list of one or more.',
    identifiers.length > MAX_IDENTIFIERS && `It ${TOO_MANY}`,
    wrong >= 0 && `Its identifier number ${wrong + 1} ${identifierProblem(texts[wrong] ?? '.') ?? 'must be a string.'}`,
  ].find((text) => typeof text === 'string');

  const named = { reference: aboutReference ? undefined : typed, subject: isKnown ? subject : undefined };
  return problem === undefined ? { ...named, identifiers } : { ...named, identifiers: [], problem };
}
