/** Whether `bytes[start..end)` begins with the Latin-1 `text`. */
export function startsWith(bytes: Buffer, start: number, end: number, text: string): boolean {
  if (start + text.length > end) return false;
  for (let index = 0; index < text.length; index++) {
    if (bytes[start + index] !== text.charCodeAt(index)) return false;
  }
  return true;
}

export function startsWithAny(bytes: Buffer, start: number, end: number, texts: readonly string[]): boolean {
  for (const text of texts) if (startsWith(bytes, start, end, text)) return true;
  return false;
}
