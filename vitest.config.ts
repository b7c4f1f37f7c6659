import { defineConfig } from 'vitest/config';

/** Each is a folder of test/ whose suite needs more than Node: the corpus, real servers or root. */
const SUITES = ['corpus', 'kafka', 'faults', 'postgres', 'collectors', 'gateway', 'cluster', 'browser', 'package'];

export default defineConfig({
  test: {
    setupFiles: ['test/setup.ts'],
    testTimeout: 120_000,
    // Vitest would leave one of two cores idle.
    maxWorkers: '100%',
    provide: { backend: 'wasm' },
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['{libs,services}/*/src/**/*.test.ts', 'test/{,formats/}*.test.ts'] },
      },
      ...SUITES.map((name) => ({
        extends: true as const,
        test: {
          name,
          include: [`test/${name}/*.test.ts`],
          testTimeout: 600_000,
          hookTimeout: 600_000,
          fileParallelism: false,
        },
      })),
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
