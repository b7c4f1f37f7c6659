export { HARD_SECONDS } from './managed-switch.ts';
export { SdnController } from './sdn-controller.ts';
export { sdnSettings } from './settings.ts';
