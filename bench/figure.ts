/** One measured result, and the bound that it is meant to keep. */
export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly unit: string;
  readonly atMost?: number;
  readonly atLeast?: number;
}

function verdict({ value, atMost, atLeast }: Figure): { text: string; met: boolean } {
  const bounds = [atLeast === undefined ? '' : `at least ${atLeast}`, atMost === undefined ? '' : `at most ${atMost}`];
  const target = bounds.filter(Boolean).join(', ');
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  return { text: target && `(${target}: ${met ? 'met' : 'MISSED'})`, met };
}

/** Runs one benchmark and prints its figures. A missed bound makes the process exit with 1. */
export function report(measure: () => Promise<Figure[]> | Figure[]): void {
  void Promise.resolve(measure()).then((figures) => {
    for (const figure of figures) {
      const { text, met } = verdict(figure);
      const value = figure.value.toLocaleString('en-US', { maximumFractionDigits: 2 });
      console.log(`${figure.name.padEnd(72)} ${value.padStart(10)} ${figure.unit} ${text}`.trimEnd());
      if (!met) process.exitCode = 1;
    }
  });
}

/** Reports the parts that the command line names, or else all. */
export function reportParts(parts: Readonly<Record<string, () => Promise<Figure[]> | Figure[]>>): void {
  report(async () => {
    const asked = process.argv.slice(2);
    const figures: Figure[] = [];
    for (const name of asked.length > 0 ? asked : Object.keys(parts)) {
      const part = parts[name];
      if (!part) throw new Error(`There is no part ${name}. Use ${Object.keys(parts).join(', ')}.`);
      figures.push(...(await part()));
    }
    return figures;
  });
}

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)] ?? NaN;
}
