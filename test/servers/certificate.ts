import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export interface Certificate {
  /** Self-signed, so it is also the authority for clients to trust. */
  certFile: string;
  keyFile: string;
}

/** Writes a certificate for localhost and 127.0.0.1. */
export function makeCertificate(directory: string, name = 'server'): Certificate {
  const [certFile, keyFile] = ['crt', 'key'].map((ending) => join(directory, `${name}.${ending}`));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  execFileSync('openssl', [...request.split(' '), ...names, '-out', certFile, '-keyout', keyFile], { stdio: 'pipe' });
  return { certFile, keyFile };
}
