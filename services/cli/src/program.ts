import { defineCatalog } from './definitions/catalog.ts';
import { defineClassify } from './definitions/classify.ts';
import { defineExplain } from './definitions/explain.ts';
import { defineLearning } from './definitions/learning.ts';
import { defineMark } from './definitions/mark.ts';
import { defineServices } from './definitions/services.ts';
import { defineUsage } from './definitions/usage.ts';
import { runProgram } from './run-program.ts';

// A command's code is loaded when it runs.
runProgram([defineClassify, defineExplain, defineMark, defineLearning, defineServices, defineCatalog, defineUsage]);
