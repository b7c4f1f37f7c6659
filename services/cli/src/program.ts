import { ALL_COMMANDS } from './definitions/all.ts';
import { runProgram } from './run-program.ts';

runProgram(ALL_COMMANDS);
