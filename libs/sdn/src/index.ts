export { SdnController } from './sdn-controller.ts';
export { sdnSettings } from './settings.ts';
