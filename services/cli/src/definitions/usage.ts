import type { Command } from 'commander';

export const defineUsage: (program: Command) => void = () => undefined;
