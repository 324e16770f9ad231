import { MAX_IDENTIFIERS } from '../../core/erasure';
import { groupBy } from '../../core/lists';

/** The identifiers of one request, and the features or attributes that hold them in one store. */
export interface Wanted {
  readonly attributes: readonly string[];
  readonly identifiers: readonly string[];
}

/** One identifier of one request, as a single number. Unlike the identifier, it may be stored anywhere. */
export type Person = number;

export const requestOf = (person: Person): number => Math.floor(person / MAX_IDENTIFIERS);
export const positionOf = (person: Person): number => person % MAX_IDENTIFIERS;

const NOBODY: readonly Person[] = [];

/** Everyone whom a run looks for in one store. A lookup takes the same time for any number of requests. */
export class People {
  /** For each attribute. Most identifiers are in one request, and a list for each would triple the memory. */
  private readonly byIdentifier: readonly Map<string, Person | Person[]>[];

  public constructor(
    public readonly requests: readonly Wanted[],
    public readonly attributes: readonly string[] = [...new Set(requests.flatMap((one) => one.attributes))],
  ) {
    this.byIdentifier = this.attributes.map((attribute) => {
      const people = new Map<string, Person | Person[]>();
      for (const [request, { attributes, identifiers }] of requests.entries()) {
        if (!attributes.includes(attribute)) continue;
        for (const [position, identifier] of identifiers.entries()) {
          const [earlier, person] = [people.get(identifier), request * MAX_IDENTIFIERS + position];
          people.set(identifier, earlier === undefined ? person : [earlier, person].flat());
        }
      }
      return people;
    });
  }

  /** Those who have exactly this text in the attribute at `column`. */
  public withValue(column: number, text: string | undefined): readonly Person[] {
    const found = text === undefined ? undefined : this.byIdentifier[column]?.get(text);
    return typeof found === 'number' ? [found] : (found ?? NOBODY);
  }

  /** Those whom a row names. `values` has the text of each of `attributes`. */
  public inRow(values: readonly (string | undefined)[]): readonly Person[] {
    if (values.length === 1) return this.withValue(0, values[0]);
    return values.flatMap((text, column) => this.withValue(column, text));
  }

  public identifiersIn(column: number): string[] {
    return [...(this.byIdentifier[column]?.keys() ?? [])];
  }
}

/** Who was found in one record, item or file. */
export class Matches {
  /** By request. A row that names two people of one request counts once. */
  public readonly rows: Record<number, number> = {};
  public readonly people = new Set<Person>();

  public static ofRow(people: readonly Person[]): Matches {
    return new Matches().addRow(people);
  }

  public addRow(people: readonly Person[]): this {
    if (people.length === 0) return this;
    for (const request of groupBy(people, requestOf).keys()) this.rows[request] = (this.rows[request] ?? 0) + 1;
    for (const person of people) this.people.add(person);
    return this;
  }

  public add(other: Matches): this {
    for (const [request, rows] of Object.entries(other.rows)) this.rows[+request] = (this.rows[+request] ?? 0) + rows;
    for (const person of other.people) this.people.add(person);
    return this;
  }

  public get isEmpty(): boolean {
    return this.people.size === 0;
  }
}
