export { FIGURE_COLUMNS, lostPackets, qualityFigures, sentPackets, worseOf } from './figures.ts';
export { DOWN, type FlowQuality, Measure, QUALITY_LENGTH, UP } from './flow-quality.ts';
export { judgeQuality } from './judge.ts';
export { QualityMeter } from './quality-meter.ts';
export { QualityTotals } from './quality-totals.ts';
