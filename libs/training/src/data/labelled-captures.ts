import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { type Catalog, ID_PATTERN } from '@flowsieve/catalog';
import { FlowsieveError, namingFile } from '@flowsieve/errors';
import { type Label, readLabels, toId } from './labels-file.ts';

/** Where a capture's labels come from. */
export type Labelling =
  | { kind: 'rows'; byFlow: Map<string, Label> }
  | { kind: 'folder'; label: Label; includesBackground?: boolean }
  | { kind: 'rules' };

export interface LabelledCapture {
  path: string;
  /** The network that it was recorded on, as far as the folders tell. */
  source: string;
  labelling: Labelling;
}

const LABELS_FILE = 'labels.csv';
/** In a folder, the name has to tell captures from notes. A file that is named outright may be called anything. */
const CAPTURE_NAME = /\.(pcap|pcapng|cap|dump)\d*(\.gz)?$/i;

/** A folder is labelled by its `labels.csv`, or by `service/application/` subfolders. The rules label anything else. */
export function findLabelledCaptures(paths: readonly string[], catalog: Catalog): Promise<LabelledCapture[]> {
  const services = new Set(catalog.services.map(({ id }) => id));
  return findCaptures(paths, (folder, names) => findInFolder(folder, names, services));
}

/** Leaves every label to the rules, whatever a folder holds. */
export function findUnlabelledCaptures(paths: readonly string[]): Promise<LabelledCapture[]> {
  return findCaptures(paths, (folder, names) => capturesAmong(folder, names, 'no').map(byRules));
}

async function findCaptures(
  paths: readonly string[],
  inFolder: (folder: string, names: string[]) => Promise<LabelledCapture[]> | LabelledCapture[],
): Promise<LabelledCapture[]> {
  const found: LabelledCapture[][] = [];
  for (const path of paths) {
    const isFolder = (await namingFile(path, () => stat(path))).isDirectory();
    const names = isFolder && (await namingFile(path, () => readdir(path, { recursive: true }))).sort();
    found.push(names ? await inFolder(path, names) : [byRules(path)]);
  }
  return found.flat();
}

function byRules(path: string): LabelledCapture {
  return { path, source: dirname(path), labelling: { kind: 'rules' } };
}

function capturesAmong(folder: string, names: string[], lacking: string): string[] {
  const captures = names.filter((name) => CAPTURE_NAME.test(name) && !basename(name).startsWith('.'));
  if (captures.length === 0) throw new FlowsieveError('bad-input', `${folder}: holds ${lacking} .pcap or .pcapng file`);
  return captures.map((name) => join(folder, name));
}

async function findInFolder(
  folder: string,
  names: string[],
  services: ReadonlySet<string>,
): Promise<LabelledCapture[]> {
  const labelsFile = names.find((name) => name.toLowerCase() === LABELS_FILE);
  if (labelsFile !== undefined) return fromLabelsFile(join(folder, labelsFile), services);

  const paths = capturesAmong(folder, names, `no ${LABELS_FILE} and no`);
  const foldersOf = (path: string): string[] => relative(folder, path).split(sep).slice(0, -1).map(toId);
  if (!paths.some((path) => services.has(foldersOf(path)[0]))) return paths.map(byRules);
  return paths.map((path) => {
    const folders = foldersOf(path);
    if (!services.has(folders[0])) {
      throw new FlowsieveError(
        'bad-input',
        `${path}: not in a folder named after a service of the catalog, as the others are`,
      );
    }
    const label = { service: folders[0], application: folders.at(1)?.replace(/[^a-z\d-]/g, '-') ?? null };
    if (label.application !== null && !ID_PATTERN.test(label.application)) {
      const cause = "an application's folder needs a name of up to 63 characters that starts with a letter or a digit";
      throw new FlowsieveError('bad-input', `${path}: ${cause}`);
    }
    return { path, source: folder, labelling: { kind: 'folder', label } };
  });
}

async function fromLabelsFile(path: string, services: ReadonlySet<string>): Promise<LabelledCapture[]> {
  const captures = new Map<string, Map<string, Label>>();
  for (const { capture, flow, service, application } of await readLabels(path, services)) {
    captures.set(capture, (captures.get(capture) ?? new Map<string, Label>()).set(flow, { service, application }));
  }
  return [...captures]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([capture, byFlow]) => ({
      path: join(dirname(path), capture),
      source: join(dirname(path), dirname(capture).split('/')[0]),
      labelling: { kind: 'rows', byFlow },
    }));
}
