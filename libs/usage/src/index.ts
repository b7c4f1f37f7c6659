export { OptOuts } from './opt-outs.ts';
