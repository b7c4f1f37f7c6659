import { FlowsieveError } from '@flowsieve/errors';
import { type Command, Option } from 'commander';
import * as z from 'zod';

type Field = z.core.JSONSchema.JSONSchema;

/** Gives each setting a flag. A key that several parts have gets one. */
export function addSettings(command: Command, parts: readonly z.ZodObject[]): void {
  command.addHelpText('after', '\nEach option is also a variable: --log-level is FLOWSIEVE_LOG_LEVEL.');
  for (const [key, field] of new Map(parts.flatMap(fieldsOf))) {
    const fallback = Array.isArray(field.default) ? field.default.join(',') : JSON.stringify(field.default);
    const notes = [
      field.enum && `one of ${field.enum.join(', ')}`,
      field.type === 'array' && 'comma-separated',
      field.default !== undefined && field.default !== false && fallback !== '' && `default: ${fallback}`,
    ].filter(Boolean);
    const description = `${field.description ?? ''}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
    const option = new Option(`${flagOf(key)}${placeholderOf(key, field)}`, description);
    if (field.type === 'array') option.argParser((text, earlier?: string) => (earlier ? `${earlier},${text}` : text));
    command.addOption(option);
    if (field.default === true) command.option(`--no-${flagOf(key).slice(2)}`, `turns ${flagOf(key)} off`);
  }
}

/** A flag wins over its variable, and an empty variable counts as unset. */
export function readSettings<Settings extends z.ZodObject>(command: Command, settings: Settings): z.output<Settings> {
  const flags = command.opts<Record<string, string | boolean | undefined>>();
  const given = fieldsOf(settings).map(([key, field]): [string, unknown] => {
    const text = flags[key] ?? (process.env[variableOf(key)] || undefined);
    return [key, typeof text === 'string' ? fromText(text, field) : text];
  });
  const result = settings.safeParse(Object.fromEntries(given), { reportInput: true });
  if (result.success) return result.data;
  const [{ path, message, input }] = result.error.issues;
  if (path.length === 0) throw new FlowsieveError('bad-usage', message);
  if (input === undefined) throw missingSetting(String(path[0]));
  throw new FlowsieveError('bad-usage', `${flagOf(String(path[0]))} ${JSON.stringify(input)}: ${message}`);
}

/** Gives defaults to those of the keys that the schema has. */
export function withDefaults<Settings extends z.ZodObject>(
  settings: Settings,
  defaults: Record<string, string | number | boolean>,
): Settings {
  const fields = Object.entries<z.ZodType>(settings.shape).map(([key, field]) => [
    key,
    key in defaults ? field.default(defaults[key]).describe(field.description ?? '') : field,
  ]);
  return z.object(Object.fromEntries(fields) as z.ZodRawShape) as Settings;
}

export function missingSetting(key: string): FlowsieveError {
  return new FlowsieveError('bad-usage', `${flagOf(key)} or ${variableOf(key)} is required`);
}

function fieldsOf(settings: z.ZodObject): [string, Field][] {
  const { properties = {} } = z.toJSONSchema(settings, { io: 'input', unrepresentable: 'any' });
  return Object.entries(properties as Record<string, Field>);
}

/** What cannot be converted stays text, for the schema to refuse. */
function fromText(text: string, { type }: Field): unknown {
  if (type === 'boolean') return z.stringbool().safeParse(text).data ?? text;
  if (type === 'number' || type === 'integer')
    return /\d/.test(text) && !Number.isNaN(Number(text)) ? Number(text) : text;
  if (type !== 'array') return text;
  return text.split(',').flatMap((item) => item.trim() || []);
}

function placeholderOf(key: string, { type }: Field): string {
  if (type === 'boolean') return '';
  if (type === 'array') return ' <list>';
  if (type === 'number' || type === 'integer') return ' <number>';
  return key.endsWith('File') ? ' <file>' : ' <value>';
}

function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

function variableOf(key: string): string {
  return `FLOWSIEVE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
