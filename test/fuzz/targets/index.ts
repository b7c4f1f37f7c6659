import type { Target } from '../target.ts';

export const TARGETS: Record<string, () => Promise<Target>> = {
  link: async () => (await import('./layers.ts')).link,
  ip: async () => (await import('./layers.ts')).network,
  tunnel: async () => (await import('./layers.ts')).tunnel,
  tls: async () => (await import('./names.ts')).tls,
  http: async () => (await import('./names.ts')).http,
  dns: async () => (await import('./names.ts')).dns,
  capture: async () => (await import('./capture.ts')).capture,
  quic: async () => (await import('./names.ts')).quic,
  flows: async () => (await import('./flows.ts')).flows,
  models: async () => (await import('./models.ts')).models,
  labelled: async () => (await import('./messages.ts')).labelled,
  reports: async () => (await import('./messages.ts')).reports,
};
