// A run of a document's text, and the secrets in it.
import { fieldValue } from "../../redact/fields";
import { findSecrets } from "../../redact/text";

const INLINE = new Set(
  "a abbr b bdi bdo cite code data del dfn em font i ins kbd label mark q s samp slot small span strong sub sup time tspan tt u var wbr".split(
    " ",
  ),
);
const BOUNDARY = "\x1f";

/** A stretch of a text node. For an element, the whole of it is meant. */
export type Stretch = [start: number, end: number];

/** Text that an element shows without holding it, as a drawing's or a style sheet's. */
export interface DrawnText {
  element: Element;
  text: string;
}

export type Part = Text | Element | DrawnText;

function isInline(element: Element): boolean {
  const tag = element.localName;
  return (
    INLINE.has(tag) ||
    ((tag === "div" || tag.includes("-")) && /^inline|contents/.test(getComputedStyle(element).display))
  );
}

/** Whether a new line or box starts with `node` (or, given "nextSibling", ends with it). */
function isAtEdge(node: Part, side: "previousSibling" | "nextSibling"): boolean {
  if (!(node instanceof Text)) return true;
  for (let at: Node = node; ; ) {
    const sibling: Node | null = at[side];
    if (sibling) return sibling instanceof Element && !isInline(sibling);
    const parent: Element | null = at.parentElement;
    if (!parent || !isInline(parent)) return true;
    at = parent;
  }
}

function textOf(part: Part): string {
  if (part instanceof Text) return part.data;
  if (!(part instanceof Element)) return part.text;
  if (part instanceof HTMLSelectElement) return [...part.options].map((option) => option.label).join(BOUNDARY);
  return fieldValue(part) || (part.getAttribute("placeholder") ?? "");
}

/** Collapses white space as a browser does, but keeps every offset: the rules skip zero-width characters. */
function collapse(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the boundary is a control character
  return text.replace(/[\s\x1f]{2,}/g, (gap) => (/[\n\x1f]/.test(gap) ? BOUNDARY : " ").padEnd(gap.length, "\u200b"));
}

/** Calls `mark` for each part of `nodes` that shows a secret. `nodes` are in reading order. */
export function findInPassage(nodes: Part[], mark: (node: Part, stretch: Stretch) => void): void {
  const texts = nodes.map(textOf);
  const search = (separator: (index: number) => string, prepare: (text: string) => string) => {
    const starts: number[] = [];
    let passage = "";
    texts.forEach((text, index) => {
      passage += separator(index);
      starts.push(passage.length);
      passage += text;
    });
    let first = 0;
    for (const { start, end } of findSecrets(collapse(prepare(passage)))) {
      while ((starts[first + 1] ?? Infinity) <= start) first++;
      for (let index = first; (starts[index] ?? Infinity) < end; index++) {
        const [node, offset = 0, length = 0] = [nodes[index], starts[index], texts[index]?.length];
        if (node && start - offset < length) mark(node, [Math.max(0, start - offset), Math.min(length, end - offset)]);
      }
    }
  };
  // Styles can join what the markup parts, and part what it joins, so both readings are searched.
  const startsLine = (index: number) => {
    const [previous, node] = [nodes[index - 1], nodes[index]];
    return !previous || !node || isAtEdge(previous, "nextSibling") || isAtEdge(node, "previousSibling");
  };
  search(
    (index) => (startsLine(index) ? BOUNDARY : ""),
    (passage) => passage.replaceAll("\n", " "),
  );
  search(
    () => BOUNDARY,
    (passage) => passage,
  );
}
