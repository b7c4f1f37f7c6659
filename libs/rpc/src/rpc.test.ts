import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { FlowsieveError } from '@flowsieve/errors';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { RpcClient } from './client.ts';
import { formatEndpoint, isLoopback, parseEndpoint } from './endpoint.ts';
import { Gatekeeper } from './gatekeeper.ts';
import { type Handlers, RpcServer } from './server.ts';
import { STATUS_OF } from './statuses.ts';
import { parseTokens, Tokens } from './tokens.ts';
import { Metadata, status } from '@grpc/grpc-js';

const TOKEN = 'a-token-of-enough-length';
const text = { write: (value: string) => Buffer.from(value), read: (bytes: Buffer) => bytes.toString() };
const codecs = {
  requestStream: false,
  requestSerialize: text.write,
  requestDeserialize: text.read,
  responseSerialize: text.write,
  responseDeserialize: text.read,
} as const;
const ECHO = {
  say: { path: '/test.Echo/Say', responseStream: false, ...codecs },
  repeat: { path: '/test.Echo/Repeat', responseStream: true, ...codecs },
} as const;

async function serve(handlers: Partial<Handlers<typeof ECHO>>, tokens?: Tokens) {
  const ended: unknown[][] = [];
  const server = new RpcServer({ listen: { host: '127.0.0.1', port: 0 }, tokens, onCall: (...all) => ended.push(all) });
  const unused = { roles: [], handle: () => expect.unreachable() };
  server.add(ECHO, { say: unused, repeat: unused, ...handlers });
  const address = await server.listen();
  const connect = (token?: string, at = address) => {
    const client = new RpcClient({ address: at, token });
    onTestFinished(() => {
      client.close();
    });
    return client.calls(ECHO);
  };
  onTestFinished(() => server.close());
  return { server, ended, connect };
}

const untilAborted: Handlers<typeof ECHO>['repeat'] = {
  roles: [],
  async *handle(request, { signal }) {
    yield request;
    if (!signal.aborted) await once(signal, 'abort');
  },
};

describe('a call', () => {
  it.each(Object.keys(STATUS_OF).filter((code) => code !== 'bad-usage'))('carries the error %s', async (code) => {
    const error = new FlowsieveError(code as 'limit', 'naïve cause');
    const { connect } = await serve({ say: { roles: [], handle: () => Promise.reject(error) } });
    await expect(connect().say('hello')).rejects.toMatchObject({
      code,
      message: expect.stringContaining('naïve cause') as string,
    });
  });

  it("keeps a bug's details on the server", async () => {
    const bug = new TypeError('a secret');
    const { connect, ended } = await serve({ say: { roles: [], handle: () => Promise.reject(bug) } });
    await expect(connect().say('hello')).rejects.toThrow(/: failed; the server's log says why$/);
    expect(ended).toEqual([['/test.Echo/Say', 'INTERNAL', bug]]);
  });

  it('needs a token of one of its roles', async () => {
    const tokens = parseTokens(['probe', 'service', 'admin'].map((role) => `${role} ${role}-${TOKEN}`).join('\n'));
    const { server, connect } = await serve({ say: { roles: ['service'], handle: (_, { role }) => role } }, tokens);
    await expect(connect().say('hello')).rejects.toThrow('the token is missing or wrong');
    await expect(connect(`probe-${TOKEN}`).say('hello')).rejects.toThrow('for service or admin, and not for probe');
    expect(await connect(`admin-${TOKEN}`).say('hello')).toBe('admin');
    const own = await server.listenToOwnProcess();
    expect(await connect(own.token, own.address).say('hello')).toBe('service');
    await expect(connect(undefined, own.address).say('hello')).rejects.toThrow('the token is missing or wrong');
  });

  it('is refused past the rate limit, for that address alone and until the next second', () => {
    const now = vi.spyOn(performance, 'now').mockReturnValue(1000);
    onTestFinished(() => {
      now.mockRestore();
    });
    const gatekeeper = new Gatekeeper(undefined);
    const call = (peer: string) => gatekeeper.refusal('/test.Echo/Say', peer, new Metadata())?.code;
    const codes = Array.from({ length: 2001 }, (_, port) => call(`192.0.2.1:${port}`));
    expect(codes.filter(Boolean)).toEqual([status.RESOURCE_EXHAUSTED]);
    expect(call('192.0.2.2:1')).toBeUndefined();
    now.mockReturnValue(2000);
    expect(call('192.0.2.1:1')).toBeUndefined();
  });
});

describe('a stream', () => {
  it('gives up on a server that accepts and then says nothing, and connects anew', async () => {
    const silent = createServer().listen(0, '127.0.0.1');
    await once(silent, 'listening');
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const client = new RpcClient({ address: `127.0.0.1:${(silent.address() as AddressInfo).port}` });
    onTestFinished(() => {
      client.close();
      silent.close();
      vi.useRealTimers();
    });
    for (let attempt = 0; attempt < 2; attempt++) {
      const first = client.calls(ECHO).repeat('one')[Symbol.asyncIterator]().next();
      await once(silent, 'connection');
      vi.advanceTimersByTime(20_000);
      await expect(first).rejects.toMatchObject({ code: 'unavailable' });
    }
  });

  it('ends on the server when the client leaves', async () => {
    const { connect, ended } = await serve({ repeat: untilAborted });
    for await (const response of connect().repeat('one')) if (response === 'one') break;
    await expect.poll(() => ended, { timeout: 20_000 }).toEqual([['/test.Echo/Repeat', 'CANCELLED']]);
  });

  it('fails on the client when the server stops', async () => {
    const { server, connect } = await serve({ repeat: untilAborted });
    const stream = connect().repeat('one')[Symbol.asyncIterator]();
    await stream.next();
    void server.close();
    await expect(stream.next()).rejects.toThrow('the server is stopping');
  });
});

describe('an address', () => {
  it.each(['0.0.0.0:1', '[::]:1', '192.0.2.1:1', 'localhost.example:1'])('%s needs tokens and TLS', (address) => {
    const listen = parseEndpoint(address);
    const tls = { certificateFile: 'server.crt', privateKeyFile: 'server.key' };
    for (const half of [{}, { tls }, { tokens: new Tokens([]) }]) {
      expect(() => new RpcServer({ listen, ...half })).toThrow('is beyond loopback');
    }
  });

  it.each(['127.0.0.2:1', '[::1]:1', 'localhost:1', 'LocalHost:1'])('%s is loopback', (address) => {
    expect(isLoopback(parseEndpoint(address))).toBe(true);
  });

  it.each(['host', ':1', 'host:65536', '::1:7400', 'http://host:1'])('%s is refused', (address) => {
    expect(() => parseEndpoint(address)).toThrow('is not an address like');
  });

  it('is read as it is written', () => {
    const endpoints = fc.record({ host: fc.oneof(fc.ipV4(), fc.ipV6(), fc.domain()), port: fc.nat(65_535) });
    fc.assert(
      fc.property(endpoints, (endpoint) => {
        expect(parseEndpoint(formatEndpoint(endpoint))).toEqual(endpoint);
      }),
    );
  });
});

describe('a file of tokens', () => {
  it.each([`reader ${TOKEN}`, `\uFEFF# ours\r\n\r\n  Reader:\t${TOKEN} \r\n`, `READER=${TOKEN}`, `reader,${TOKEN}`])(
    'may be %j',
    (file) => {
      expect(parseTokens(file).roleOf(`Bearer ${TOKEN}`)).toBe('reader');
      expect(parseTokens(file).roleOf(`Bearer ${TOKEN}x`)).toBeUndefined();
    },
  );

  it.each([
    ['# none', 'it has no tokens'],
    [`\n${TOKEN}`, /^line 2: expected a role \([a-z, ]+\), then its token$/],
    ['admin short', 'under 16 characters'],
    [`admin ${TOKEN}\nprobe ${TOKEN}`, 'admin and probe have the same token'],
  ])('may not be %j', (file, message) => {
    expect(() => parseTokens(file)).toThrow(message);
  });
});
