import { groupBy } from '../../../core/lists';
import { rememberLast } from '../../../core/remember-last';
import { identifiersIn } from '../../../stores/offline/identifier-tables';
import { MAX_BYTES } from '../../../stores/offline/iceberg-metadata';
import { keyWithin, type Location } from '../../../stores/offline/location';
import { BOUND_LENGTH, boundsIn, type Bound } from '../../../stores/offline/manifest-bounds';
import type { Version } from '../../../stores/offline/versions';
import { holdsData } from '../../../stores/offline/walk';
import { Matches, type People, type Person } from '../people';
import { FileError, type FileReader } from './file-reader';

// The files beside an Iceberg table's data that can name a person.

/** For each column, the identifiers that a manifest would cut, by what it would keep of them. */
const longIdentifiers = rememberLast((people: People) =>
  people.attributes.map((_, column) => {
    const long = people.identifiersIn(column).filter((text) => isCut(startOf(text)));
    return groupBy(long, startOf);
  }),
);

/** Those whose identifier is the smallest or the largest in a file that the manifest names. */
export async function matchesInManifest(reader: FileReader, location: Location, version: Version): Promise<Matches> {
  if (version.size > MAX_BYTES) throw new FileError('it is too large for a manifest');
  const { people, objects, columns } = reader;
  const bounds = readBounds(await objects.read(version), columns);
  const found: Person[] = bounds.flatMap(({ column, text }) => (isCut(text) ? [] : people.withValue(column, text)));

  // Many identifiers can start alike. While the file is there, reading it tells whose start this is. And a start
  // that the manifest also has for a file in use belongs to someone who has stayed.
  const inUse = new Set(bounds.filter(({ isDeleted }) => !isDeleted).map(({ column, text }) => `${column}/${text}`));
  for (const { column, text, fileUri } of bounds) {
    const identifiers = inUse.has(`${column}/${text}`) ? undefined : longIdentifiers(people)[column]?.get(text);
    if (!identifiers) continue;
    const key = keyWithin(location, fileUri);
    if (key !== undefined && (await reader.versionsOf(key)).some(holdsData)) continue;
    for (const identifier of identifiers) found.push(...people.withValue(column, identifier));
  }
  return Matches.ofRow(found);
}

/** Those who are in a table of identifiers that a killed run has left. */
export async function matchesInIdentifierFile({ people, objects }: FileReader, version: Version): Promise<Matches> {
  const identifiers = identifiersIn(await objects.read(version));
  return Matches.ofRow(identifiers.flatMap((text) => people.inRow(people.attributes.map(() => text))));
}

function readBounds(manifest: Uint8Array, columns: readonly string[]): Bound[] {
  try {
    return boundsIn(manifest, columns);
  } catch {
    throw new FileError('it is not a manifest of a kind that can be read');
  }
}

function startOf(text: string): string {
  return [...text].slice(0, BOUND_LENGTH).join('');
}

function isCut(text: string): boolean {
  return [...text].length === BOUND_LENGTH;
}
