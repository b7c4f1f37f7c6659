import { FlowsieveError } from '@flowsieve/errors';
import type * as z from 'zod';
import type { Catalog } from '../catalog.ts';
import { linkCatalog, type Refuse } from './link-catalog.ts';
import { catalogFileSchema } from './schema.ts';

const refuseInput: Refuse = (_, message) => {
  throw new FlowsieveError('bad-input', message);
};

/** The one check for every catalog, whether its data came from a file, the API or the database. */
export function checkCatalog(data: unknown, refuse = refuseInput): Catalog {
  const refuseNaming: Refuse = (path, cause) =>
    refuse(path, `${path.filter((key) => typeof key === 'string').join('.') || 'catalog'}: ${cause}`);
  return linkCatalog(checkValue(catalogFileSchema, data, refuseNaming), refuseNaming);
}

export function checkValue<Value>(schema: z.ZodType<Value>, data: unknown, refuse = refuseInput): Value {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  return refuse(issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]] : issue.path, issue.message);
}
