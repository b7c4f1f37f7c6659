import type { Command } from 'commander';

export const defineServices: (program: Command) => void = () => undefined;
