import { execFileSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { protoPath as healthProto } from 'grpc-health-check';

execFileSync('buf', ['generate'], { stdio: 'inherit' });

// ts-proto makes a new empty array as the default of each field of bytes, which takes a twentieth of a classifier's time.
const REPORTS = 'generated/flowsieve/v1/reports.ts';
const code = (await readFile(REPORTS, 'utf8')).replaceAll('new Uint8Array(0)', 'NO_BYTES');
await writeFile(REPORTS, `${code}\nconst NO_BYTES = new Uint8Array(0);\n`);

// Reflection needs buf's descriptors: grpcurl cannot make calls with those that proto-loader builds.
const descriptors = Buffer.concat(
  ['../../proto', dirname(healthProto)].map((folder) =>
    execFileSync('buf', ['build', folder, '--as-file-descriptor-set', '--exclude-source-info', '--output=-']),
  ),
);
const files = fromBinary(FileDescriptorSetSchema, descriptors).file.map((file) =>
  Buffer.from(toBinary(FileDescriptorProtoSchema, file)).toString('base64'),
);
await writeFile('generated/descriptors.ts', `export const FILE_DESCRIPTORS_BASE64 = ${JSON.stringify(files)};\n`);
