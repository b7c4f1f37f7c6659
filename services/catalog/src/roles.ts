import type { Role } from '@flowsieve/rpc';

/** A probe sits in a subscriber's home, so it gets only what it needs to label flows. */
export const EVERYONE: Role[] = ['probe', 'reader', 'service'];
export const OPERATORS: Role[] = ['reader', 'service'];
export const SERVICES_ONLY: Role[] = ['service'];
export const ADMINS_ONLY: Role[] = [];
