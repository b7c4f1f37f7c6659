export { type Calls, RpcClient } from './client.ts';
export { type Endpoint, formatEndpoint, isLoopback, parseEndpoint } from './endpoint.ts';
export { parseTokens, type Role, ROLES, Tokens } from './tokens.ts';
