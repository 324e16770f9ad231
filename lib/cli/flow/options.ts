/** Records, or capacity units, a second. */
export const DEFAULT_RATE = 1_000;

/** Checks the options that only go with `flag`, such as `--delete`, before any call to AWS. */
export function checkChangeOptions(
  flag: string,
  isSet: boolean,
  dependents: Readonly<Record<string, unknown>> & { readonly '--yes': boolean | undefined },
): void {
  const unused = Object.keys(dependents).find((name) => dependents[name] !== undefined);
  if (!isSet && unused) throw new Error(`${unused} has no effect on a count. Add ${flag}, or leave it out.`);
  if (isSet && !dependents['--yes'] && !(process.stdin.isTTY && process.stderr.isTTY)) {
    throw new Error(`${flag} asks for a confirmation, but there is no terminal. Add --yes to go on without one.`);
  }
}

export function parseRate(typed: string): number {
  const digits = /^\s*([1-9]\d{0,8})\s*(\/\s*s(ec(ond)?)?)?\s*$/i.exec(typed)?.[1];
  if (digits !== undefined) return Number(digits);
  throw new Error('Write a whole number for each second, such as 200, with no separators.');
}

export function parseMaximum(typed: string): number {
  if (/^\s*\d+\s*$/.test(typed)) return Number(typed);
  throw new Error('Write a whole number, such as 50000, with no separators.');
}
