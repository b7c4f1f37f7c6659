import { defineClassify } from './definitions/classify.ts';
import { runProgram } from './run-program.ts';

// A program of its own, so that the main job starts without the other commands' code.
runProgram([defineClassify]);
