import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { protoPath as healthProto } from 'grpc-health-check';

execFileSync('buf', ['generate'], { stdio: 'inherit' });

// Reflection needs buf's descriptors: grpcurl cannot make calls with those that proto-loader builds.
const descriptors = Buffer.concat(
  ['../../proto', dirname(healthProto)].map((folder) =>
    execFileSync('buf', ['build', folder, '--as-file-descriptor-set', '--exclude-source-info', '--output=-']),
  ),
);
await writeFile('generated/descriptors.ts', `export const DESCRIPTORS_BASE64 = '${descriptors.toString('base64')}';\n`);
