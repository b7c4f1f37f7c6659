import type { Command } from 'commander';

export const defineMark: (program: Command) => void = () => undefined;
