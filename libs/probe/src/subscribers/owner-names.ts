/** Gives each subscriber's name a number above `NO_OWNER`, for as long as the probe runs. */
export class OwnerNames {
  private readonly names: (string | null)[] = [null];
  private readonly numbers = new Map<string, number>();

  numberOf(name: string): number {
    let owner = this.numbers.get(name);
    if (owner === undefined) this.numbers.set(name, (owner = this.names.push(name) - 1));
    return owner;
  }

  readonly nameOf = (owner: number): string | null => this.names[owner];
}
