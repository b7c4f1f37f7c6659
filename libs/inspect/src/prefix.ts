/** Whether `bytes[start..end)` begins with the Latin-1 `text`. */
export function startsWith(bytes: Buffer, start: number, end: number, text: string): boolean {
  if (start + text.length > end) return false;
  for (let index = 0; index < text.length; index++) {
    if (bytes[start + index] !== text.charCodeAt(index)) return false;
  }
  return true;
}

/** Finds which of some Latin-1 texts a payload begins with. Most payloads are turned away by their first byte. */
export class Prefixes<Value> {
  private readonly byFirstByte: { text: string; value: Value }[][];

  constructor(groups: readonly (readonly [value: Value, texts: readonly string[]])[]) {
    const entries = groups.flatMap(([value, texts]) => texts.map((text) => ({ text, value })));
    this.byFirstByte = Array.from({ length: 256 }, (_, byte) =>
      entries.filter(({ text }) => text.charCodeAt(0) === byte),
    );
  }

  find(bytes: Buffer, start: number, end: number): Value | undefined {
    const candidates = this.byFirstByte[bytes[start]];
    for (let index = 0; index < candidates.length; index++) {
      if (startsWith(bytes, start, end, candidates[index].text)) return candidates[index].value;
    }
    return undefined;
  }
}
