/** Each state of the progress line. Import this before the code that shows one. */
export const shown: string[] = [];

jest.mock('../../lib/cli/progress', () => ({
  withProgress: (label: string, total: number, work: any) =>
    work((done: number) => shown.push(`${label} ${done} of ${total}`)),
}));
