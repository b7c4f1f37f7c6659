interface Pattern<Value> {
  /** The text around the stars of the first label. */
  parts: string[];
  value: Value;
}

/** Matches a name against domains and everything under them. The longest match wins. */
export class DomainTable<Value> {
  private readonly domains = new Map<string, Value>();
  /** Keyed by what follows the starred label. */
  private readonly patterns = new Map<string, Pattern<Value>[]>();

  constructor(entries: Iterable<readonly [domain: string, value: Value]>) {
    for (const [domain, value] of entries) {
      if (domain.includes('*')) this.addPattern(domain, value);
      else this.domains.set(domain, value);
    }
    const literalLength = (pattern: Pattern<Value>): number => pattern.parts.join('').length;
    for (const siblings of this.patterns.values()) siblings.sort((a, b) => literalLength(b) - literalLength(a));
  }

  /** `name` is in lower case, with no trailing dot. */
  find(name: string): Value | undefined {
    for (let rest = name; ; ) {
      const value = this.domains.get(rest);
      const dot = rest.indexOf('.');
      if (value !== undefined || dot < 0) return value;
      const parent = rest.slice(dot + 1);
      const pattern = this.patterns.get(parent)?.find(({ parts }) => matchesLabel(parts, rest.slice(0, dot)));
      if (pattern) return pattern.value;
      rest = parent;
    }
  }

  private addPattern(domain: string, value: Value): void {
    const dot = domain.indexOf('.');
    const parent = domain.slice(dot + 1);
    const siblings = this.patterns.get(parent) ?? [];
    siblings.push({ parts: domain.slice(0, dot).split('*'), value });
    this.patterns.set(parent, siblings);
  }
}

/** Not a regular expression, which a name from the network could make backtrack. */
function matchesLabel(parts: string[], label: string): boolean {
  if (!label.startsWith(parts[0])) return false;
  let at = parts[0].length;
  for (let index = 1; index < parts.length - 1; index++) {
    const found = label.indexOf(parts[index], at);
    if (found < 0) return false;
    at = found + parts[index].length;
  }
  const last = parts[parts.length - 1];
  return label.length - last.length >= at && label.endsWith(last);
}
