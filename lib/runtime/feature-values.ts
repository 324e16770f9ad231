import { FeatureType } from '../core/feature';
import { isFractionalText, isIntegralText } from '../core/record-rules';

/** A value as the API takes it, or the rest of a sentence that says why it can't be written. */
export type Written = string | { readonly problem: string; readonly mayMeanNone?: true };

/** A value as a caller gets it. */
export type FeatureValue = string | number | bigint;

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,2}))?$/i;

const WRITERS: Readonly<Record<FeatureType, (value: unknown) => Written>> = {
  [FeatureType.STRING]: writeString,
  [FeatureType.INTEGRAL]: writeIntegral,
  [FeatureType.FRACTIONAL]: writeFractional,
};

/** Whether there is no value to write. A CSV reader gives blank text for a missing number. */
export function isAbsent(value: unknown, type: FeatureType): boolean {
  return value == null || (type !== FeatureType.STRING && typeof value === 'string' && value.trim() === '');
}

export function writeValue(value: unknown, type: FeatureType): Written {
  if (typeof value !== 'boolean') return WRITERS[type](value);
  const fix = type === FeatureType.STRING ? `"${value}"` : Number(value);
  return { problem: `but Feature Store has no boolean type. Write ${fix}.` };
}

/** Undefined if `text` is not of this type. */
export function readValue(text: string, type: FeatureType): FeatureValue | undefined {
  if (type === FeatureType.STRING) return text;
  const number = Number(text);
  if (type === FeatureType.FRACTIONAL) {
    // Other writers may have stored these, and IEEE 754 has them.
    return isFractionalText(text) || /^(NaN|[+-]?Infinity)$/.test(text) ? number : undefined;
  }
  if (!isIntegralText(text)) return undefined;
  return Number.isSafeInteger(number) ? number : BigInt(text);
}

function writeString(value: unknown): Written {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return String(value);
  if (typeof value !== 'string') return { problem: 'but the feature is a String. Pass text.' };
  return /\p{Surrogate}/u.test(value)
    ? { problem: 'which holds half of a surrogate pair, and UTF-8 has no form for that. Cut text between characters.' }
    : value;
}

function writeIntegral(value: unknown): Written {
  if (Number.isSafeInteger(value)) return String(value);
  if (Number.isInteger(value)) return { problem: 'which is too large for a number to hold exactly. Pass a bigint.' };
  if (Number.isFinite(value)) return { problem: 'but the feature is Integral. Round it.' };
  const text = typeof value === 'bigint' || typeof value === 'string' ? withoutDecimals(String(value).trim()) : '';
  return isIntegralText(text)
    ? String(BigInt(text))
    : { problem: 'but the feature is Integral. Pass a whole number that fits 64 bits.', mayMeanNone: true };
}

/** Rewrites "3.0" or "1e3" as a whole number. It works on the text, so that no digit is lost or rounded. */
function withoutDecimals(text: string): string {
  const [, sign, whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  const digits = whole + fraction;
  const point = Math.max(whole.length + Number(exponent), 0);
  if (digits === '' || /[^0]/.test(digits.slice(point))) return text;
  return `${sign}0${digits.slice(0, point).padEnd(point, '0')}`;
}

function writeFractional(value: unknown): Written {
  if (Number.isFinite(value) || (typeof value === 'bigint' && Number.isSafeInteger(Number(value))))
    return String(value);
  return typeof value === 'string' && isFractionalText(value.trim())
    ? String(Number(value))
    : { problem: 'but the feature is Fractional. Pass a finite number.', mayMeanNone: true };
}
