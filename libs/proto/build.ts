import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { protoPath as healthProto } from 'grpc-health-check';

execFileSync('buf', ['generate'], { stdio: 'inherit' });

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
