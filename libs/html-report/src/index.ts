export { discoveryPage } from './learning/discovery-page.ts';
export { evaluationPage } from './learning/evaluation-page.ts';
export { reproductionPage } from './learning/reproduction-page.ts';
export type { Page } from './page.ts';
export { renderPage } from './render.ts';
export { trafficPage } from './traffic/traffic-page.ts';
export { Traffic } from './traffic/traffic.ts';
