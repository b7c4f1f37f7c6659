/** A metric's series in the chosen namespace. Names have no `flowsieve_` here. */
export function series(metric: string, matcher?: string): string {
  return inNamespace(`flowsieve_${metric}`, matcher);
}

export function inNamespace(metric: string, matcher?: string): string {
  return `${metric}{job="flowsieve", namespace="$namespace"${matcher ? `, ${matcher}` : ''}}`;
}

interface Selection {
  by?: string;
  where?: string;
  /** Rare events need a longer window than a graph's step. */
  over?: string;
}

export function rate(metric: string, { by, where, over = '$__rate_interval' }: Selection = {}): string {
  return `sum${by ? ` by (${by}) ` : ''}(rate(${series(metric, where)}[${over}]))`;
}

/** Gives nothing, in place of NaN, where there is nothing to divide by. */
export function ratio(part: string, whole: string): string {
  return `${part} / (${whole} > 0)`;
}

/** The share of a counter that `where` selects. It is 0 even if no such series has appeared yet. */
export function share(metric: string, where: string, whole: Selection = {}): string {
  const all = rate(metric, whole);
  const part = rate(metric, { ...whole, where: whole.where ? `${whole.where}, ${where}` : where });
  return ratio(`(${part} or 0 * ${all})`, all);
}
