/** Runs `work` on a machine whose clock is ahead. The servers' `Date` header still gives the true time. */
export function withClockAhead<Result>(days: number, work: () => Promise<Result>): Promise<Result> {
  const { now } = Date;
  const spy = jest.spyOn(Date, 'now').mockImplementation(() => now() + days * 86_400_000);
  return work().finally(() => spy.mockRestore());
}
