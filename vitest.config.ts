import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    setupFiles: ['test/setup.ts'],
    testTimeout: 120_000,
    provide: { backend: 'wasm' },
    projects: [
      { extends: true, test: { name: 'unit', include: ['{libs,services}/*/src/**/*.test.ts', 'test/*.test.ts'] } },
      { extends: true, test: { name: 'corpus', include: ['test/corpus/*.test.ts'], testTimeout: 600_000 } },
      {
        extends: true,
        test: {
          name: 'native',
          include: ['libs/training/src/learning/*.test.ts', 'test/train.test.ts'],
          provide: { backend: 'native' },
        },
      },
    ],
  },
});
