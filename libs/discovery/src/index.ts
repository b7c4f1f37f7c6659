export type { Discovery, Group, GroupShape } from './group.ts';
