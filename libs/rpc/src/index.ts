export { type Calls, RpcClient } from './client.ts';
export { formatEndpoint, isLoopback, parseEndpoint } from './endpoint.ts';
export { parseTokens, type Role, ROLES, Tokens } from './tokens.ts';
