import { Document, isScalar, visit } from 'yaml';
import type { Catalog } from '../catalog.ts';
import { documentOf } from './document.ts';

/** YAML that `parseCatalog` reads back as the same catalog. */
export function formatCatalog(catalog: Catalog): string {
  const document = new Document(documentOf(catalog), { aliasDuplicateObjects: false });
  visit(document, {
    Seq: (_, list) => void (list.flow = list.items.every(isScalar)),
  });
  return document.toString({ lineWidth: 120, singleQuote: true, flowCollectionPadding: false });
}
