import { FlowsieveError, parseFile } from '@flowsieve/errors';
import { type Document, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type { Catalog } from '../catalog.ts';
import { checkCatalog } from './check-catalog.ts';

/** About fifty times the built-in catalog. */
export const MAX_CATALOG_BYTES = 4 << 20;

export function readCatalog(path: string): Promise<Catalog> {
  return parseFile(path, MAX_CATALOG_BYTES, (bytes) => parseCatalog(bytes.toString()));
}

/** Reads YAML or JSON. An error names the line and the cause. */
export function parseCatalog(text: string): Catalog {
  const size = Buffer.byteLength(text);
  if (size > MAX_CATALOG_BYTES)
    throw new FlowsieveError('limit', `${size} bytes, and the limit is ${MAX_CATALOG_BYTES}`);
  if (text.includes('\0')) throw new FlowsieveError('bad-input', 'not UTF-8 text: save the catalog as UTF-8');
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false, uniqueKeys: false });
  const refuseAt = (offset: number, cause: string): never => {
    throw new FlowsieveError('bad-input', `line ${lineCounter.linePos(offset).line}: ${cause}`);
  };
  for (const error of document.errors) refuseAt(error.pos[0], error.message);
  refuseRepeatedKeys(document, refuseAt);
  return checkCatalog(toPlainData(document), (path, message) => refuseAt(offsetOf(document, path), message));
}

/** The parser's own check compares each key with all before it, which takes seconds for a large catalog. */
function refuseRepeatedKeys(document: Document, refuseAt: (offset: number, cause: string) => never): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) refuseAt(key.range?.[0] ?? 0, 'Map keys must be unique');
        seen.add(key.value);
      }
    },
  });
}

function toPlainData(document: Document): unknown {
  try {
    return document.toJS();
  } catch (error) {
    // The usual cause is a starred domain, which YAML takes for an alias.
    const hint = 'put quotes around a domain that starts with *';
    throw new FlowsieveError('bad-input', `${(error as Error).message} (${hint})`, error);
  }
}

/** Where the value at `path` starts or, if it is missing, its nearest parent. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  for (let depth = path.length; depth > 0; depth--) {
    const node = document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return 0;
}
