export { DnsResponse } from './dns.ts';
export { Inspector } from './inspector.ts';
export { opensConversation } from './name-finder.ts';
export { DNS_PORT } from './signatures.ts';
