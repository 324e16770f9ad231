/** How many more changes a run may make. A store that finds its data again while it changes it has to ask. */
export class Allowance {
  public constructor(
    private left: number,
    private readonly refusal: Error,
  ) {}

  /** Call it before the changes are sent. */
  public take(changes: number): void {
    if (changes > this.left) throw this.refusal;
    this.left -= changes;
  }

  /** For changes that are known not to have been made. */
  public giveBack(changes: number): void {
    this.left += changes;
  }
}
