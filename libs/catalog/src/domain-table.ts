interface Pattern<Value> {
  /** The text around the stars of the first label. */
  parts: string[];
  value: Value;
}

interface Node<Value> {
  value: Value | undefined;
  /** For the label to the left of this domain, the most specific first. */
  patterns: Pattern<Value>[];
}

/** Most names come again and again. */
const MAX_RECENT_NAMES = 1 << 14;

/** Matches a name against domains and everything under them. The longest match wins. */
export class DomainTable<Value> {
  private readonly nodes = new Map<string, Node<Value>>();
  /** Null for a name that matches nothing. */
  private readonly recent = new Map<string, Value | null>();

  constructor(entries: Iterable<readonly [domain: string, value: Value]>) {
    for (const [domain, value] of entries) {
      const dot = domain.indexOf('.');
      if (!domain.includes('*')) this.nodeOf(domain).value = value;
      else this.nodeOf(domain.slice(dot + 1)).patterns.push({ parts: domain.slice(0, dot).split('*'), value });
    }
    const literalLength = (pattern: Pattern<Value>): number => pattern.parts.join('').length;
    for (const { patterns } of this.nodes.values()) patterns.sort((a, b) => literalLength(b) - literalLength(a));
  }

  /** `name` is in lower case, with no trailing dot. */
  find(name: string): Value | undefined {
    let value = this.recent.get(name);
    if (value === undefined) {
      if (this.recent.size === MAX_RECENT_NAMES) this.recent.clear();
      this.recent.set(name, (value = this.search(name) ?? null));
    }
    return value ?? undefined;
  }

  private search(name: string): Value | undefined {
    let label = 0;
    let start = 0;
    do {
      const node = this.nodes.get(name.slice(start));
      if (node) {
        for (const { parts, value } of node.patterns) {
          if (start > 0 && matchesLabel(parts, name.slice(label, start - 1))) return value;
        }
        if (node.value !== undefined) return node.value;
      }
      label = start;
      start = name.indexOf('.', start) + 1;
    } while (start > 0);
    return undefined;
  }

  private nodeOf(domain: string): Node<Value> {
    const node = this.nodes.get(domain) ?? { value: undefined, patterns: [] };
    this.nodes.set(domain, node);
    return node;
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
