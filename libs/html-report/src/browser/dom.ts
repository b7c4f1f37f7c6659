import type { Tone } from '../page.ts';

/** Strings become text nodes, so nothing from the network is ever parsed as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

export function button(className: string, onClick: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const created = element('button', className, ...children);
  created.addEventListener('click', onClick);
  return created;
}

export function toneVariable(tone: Tone): string {
  return `--tone-${tone}`;
}

export function painted(className: string, tone: Tone): HTMLElement {
  const created = element('span', className);
  created.style.background = `var(${toneVariable(tone)})`;
  return created;
}
