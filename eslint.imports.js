import { readdirSync } from 'node:fs';

/** In the direction of the data. A library imports only from the layers above its own. */
const LAYERS = [
  ['errors', 'proto'],
  ['native', 'sheets', 'packets', 'bus', 'database', 'workloads', 'dashboards'],
  ['live', 'catalog', 'rpc'],
  ['inspect', 'quality'],
  ['flows'],
  ['models'],
  ['export', 'flow-export', 'marking', 'explain', 'training', 'catalog-store', 'runtime'],
  ['discovery', 'catalog-client', 'reports', 'sdn'],
  ['serving', 'usage', 'html-report'],
  ['probe'],
];

const LIBRARIES = LAYERS.flat();
const unplaced = readdirSync(`${import.meta.dirname}/libs`).filter((name) => !LIBRARIES.includes(name));
if (unplaced.length > 0) throw new Error(`eslint.imports.js: give a layer to ${unplaced.join(', ')}`);

/** Selectors, because `no-restricted-imports` does not see `import()`. A selector's pattern cannot hold a slash. */
function allowOnly(folder, libraries, message) {
  const forbid = (pattern, why) => ({
    selector: `[type=/^(Import|Export)/] > Literal.source[value=/${pattern.replaceAll('/', '\\x2f')}/]`,
    message: why,
  });
  const restrictions = [
    forbid(`^@flowsieve/(?!(${libraries.join('|')})($|/))`, message),
    forbid('^[.]{2}/(.*/)?(src|libs|services|generated)/', 'Import another package by its name.'),
  ];
  return { files: [`${folder}/src/**/*.ts`], rules: { 'no-restricted-syntax': ['error', ...restrictions] } };
}

export const importRules = [
  ...LAYERS.flatMap((layer, index) =>
    layer.map((name) =>
      allowOnly(
        `libs/${name}`,
        LAYERS.slice(0, index).flat(),
        'A library imports only from earlier layers: see eslint.imports.js.',
      ),
    ),
  ),
  allowOnly('services/!(cli)', LIBRARIES, 'No service imports another. Only the command wires them together.'),
];
