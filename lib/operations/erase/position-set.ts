import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** Positions in a request's list of identifiers, as compressed bits in Base64. The empty text has none. */
export type PositionSet = string;

export function positionsIn(set: PositionSet | undefined): number[] {
  const positions: number[] = [];
  for (const [index, byte] of bitsOf(set).entries()) {
    for (let bit = 0; byte >> bit > 0; bit++) if ((byte >> bit) & 1) positions.push(index * 8 + bit);
  }
  return positions;
}

export function withPositions(set: PositionSet | undefined, positions: readonly number[]): PositionSet {
  if (positions.length === 0) return set ?? '';
  const earlier = bitsOf(set);
  const length = positions.reduce((most, position) => Math.max(most, (position >> 3) + 1), earlier.length);
  const bits = Buffer.concat([earlier], length);
  for (const position of positions) bits[position >> 3] = Number(bits[position >> 3]) | (1 << (position & 7));
  return deflateRawSync(bits).toString('base64');
}

export function unionOfSets(sets: readonly (PositionSet | undefined)[]): PositionSet {
  const [first, ...others] = sets.filter(Boolean);
  return withPositions(first, others.flatMap(positionsIn));
}

function bitsOf(set: PositionSet | undefined): Buffer {
  return set ? inflateRawSync(Buffer.from(set, 'base64')) : Buffer.alloc(0);
}
