import { NO_TOKENS, show, textProblems, type IsToken } from './problems';

const MAX_ATTRIBUTE_NAME_LENGTH = 255;

// These patterns read a name as lower-case words. Many have no word boundary, for names such as `lastlogin`.
const TIME_WORD = '(at|on|date|time|date ?time|time ?stamp|ts|epoch)';
const PAST_TIME_NAMES = [
  /creat(e|ed|ion)|update|modif(ied|ication)|insert|ingest|written|edited|changed|received|accessed|issued|started/,
  /\b(last(?!s\b|ing)|first|latest|previous|birth)|\b(seen|since|from|dob|iat|nbf|not ?before|[acm]time)\b/,
  /\b(log(ged)?|sign(ed)?) ?(in|on|up|out)/,
  new RegExp(`([a-z]{2}ed|\\b(sent|paid|read|made|built|sold|bought|born|taken|done)) ?${TIME_WORD}\\b`),
  /\b(date|time) ?[a-z]{2,}ed\b|^(added|joined|registered|posted|published|recorded|saved|uploaded|visited)$/,
  new RegExp(
    '\\b(event|start|order|purchase|payment|transaction|request|message|visit|access|activity|heartbeat|write|' +
      `upload|publish|post|join|registration|issue|record|log|invoice|click|auth) ?${TIME_WORD}\\b`,
  ),
  new RegExp(`^(unix ?)?(${TIME_WORD} ?)+(utc|ms|millis|s|seconds|unix)?$`),
  /\bstart$/,
];
const EXPIRY_NAMES = [
  /\bttl|ttl\b|expir|until|deadline|time ?out|\b(delet|purg|evict|remov|retain|retention|clean|prun|destroy|discard|keep)/,
  /\b(exp|till|after|plus|live|ends?|due|next|scheduled|planned|expected|valid(?! from| since))\b/,
];

/** What marks a stream record as a deletion by DynamoDB's TTL. */
export const TTL_DELETION = { eventName: 'REMOVE', type: 'Service', principalId: 'dynamodb.amazonaws.com' } as const;

/** Problems with the name of a table's TTL attribute. */
export function ttlAttributeProblems(prop: string, name: unknown, isToken: IsToken = NO_TOKENS): string[] {
  if (name == null || (typeof name === 'string' && name.trim() === '')) {
    const found = name == null ? 'missing' : show(name);
    return [`${prop} is ${found}. Name the attribute that holds each item's expiry, such as "expires_at".`];
  }
  return textProblems(prop, name, MAX_ATTRIBUTE_NAME_LENGTH, isToken);
}

/** Whether an attribute's name says when something happened, as `last_login` does, and has no word for an expiry. */
export function soundsLikePastTime(name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ')
    .replace(/[^a-z]+/gi, ' ')
    .trim()
    .toLowerCase();
  const matches = (pattern: RegExp): boolean => pattern.test(words);
  return PAST_TIME_NAMES.some(matches) && !EXPIRY_NAMES.some(matches);
}
