import { defineCatalog } from './catalog.ts';
import { defineClassify } from './classify.ts';
import { defineExplain } from './explain.ts';
import { defineLearning } from './learning.ts';
import { defineMark } from './mark.ts';
import { defineServices } from './services.ts';
import { defineUsage } from './usage.ts';

/** A command's code is loaded when it runs. */
export const ALL_COMMANDS = [
  defineClassify,
  defineExplain,
  defineMark,
  defineLearning,
  defineServices,
  defineCatalog,
  defineUsage,
];
