import type { Command } from 'commander';

export const defineCatalog: (program: Command) => void = () => undefined;
