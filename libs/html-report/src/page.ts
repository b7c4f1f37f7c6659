// What a page shows, as plain data. It is built in Node, travels as JSON, and is drawn by the code in browser/.

/** `share` is a fraction, `time` is milliseconds since the Unix epoch, and `bitRate` is bits a second. */
export type Unit = 'count' | 'decimal' | 'bytes' | 'bitRate' | 'share' | 'ms' | 'seconds' | 'time';

export const PALETTE_SIZE = 10;

/** A colour that the style sheet defines for both themes. A number is one of the palette. */
export type Tone = number | 'rest' | 'unknown' | 'good' | 'poor';

export interface Part {
  name: string;
  value: number;
  tone: Tone;
}

/** A number in its column's unit, text, text with a colour, a number beside its limit, or a bar. Null is unknown. */
export type Cell =
  number | string | null | { text: string; tone: Tone } | { value: number | null; limit: number | null } | Part[];

export interface Column {
  name: string;
  unit?: Unit;
  /** A click on a cell searches the page's `main` table for it. */
  isLink?: boolean;
}

export interface Table {
  kind: 'table';
  columns: Column[];
  rows: Cell[][];
  /** Has a search box. Its rows are the largest of `total`, and the last ones go if the page is too large. */
  main?: { rowName: string; total: number };
}

export interface Series {
  name: string;
  tone: Tone;
  values: (number | null)[];
}

export interface Bars {
  kind: 'bars';
  unit: Unit;
  categories: string[];
  series: Series[];
  /** A value to draw a line at. */
  mark?: number;
}

export interface Timeline {
  kind: 'timeline';
  stepMs: number;
  /** When each step starts. Null stands for a long silence that is left out. */
  times: (number | null)[];
  /** In bits a second. */
  series: Series[];
}

export interface Branch extends Part {
  children: Branch[];
}

export interface Tree {
  kind: 'tree';
  /** In bytes. */
  branches: Branch[];
}

export interface Confusion {
  kind: 'confusion';
  truths: string[];
  answers: string[];
  /** Only those above zero. */
  counts: [truth: number, answer: number, flows: number][];
}

/** One bar of parts, with a legend. */
export interface Shares {
  kind: 'shares';
  name: string;
  parts: Part[];
}

export type Figure = Table | Bars | Timeline | Tree | Confusion | Shares;

export interface Card {
  title: string;
  note: string;
  /** Shares a row with the next, where the window is wide enough. */
  isHalf?: boolean;
  figures: Figure[];
}

export interface Page {
  title: string;
  /** What was read. */
  source: string;
  headlines: { name: string; value: number | null; unit: Unit }[];
  cards: Card[];
  /** Shown above the figures. */
  warnings?: string[];
  footnote?: string;
}
