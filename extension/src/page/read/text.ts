// Text as a person sees it. Nothing here is redacted yet.
import { enter, enterAround, textOf } from "../../redact/cells";
import { hiddenKind } from "../../redact/fields";
import { flatChildren } from "../dom";
import { tagOf } from "./tags";

/** The deepest nesting that is read. The HTML parser itself stops at 512. */
export const MAX_DEPTH = 1000;

// biome-ignore lint/suspicious/noControlCharactersInRegex: they separate the parts of a reply, so a page may not use them
const SPACING = /[\0- \xa0]{2,}|[\0-\x1f\xa0]/g;

/** Puts text on one line, with single spaces. */
export function squeeze(text: string): string {
  return text.replace(SPACING, " ").trim();
}

/** Whether an element with this `display` runs on with the text around it. */
export function runsOn(display: string): boolean {
  return display === "inline" || display === "contents" || display === "ruby";
}

const CSS_STRING = /"(?:[^"\\]|\\.)*"/g;

/** The text of a computed `content`: what is shown, and what stands for it in a name. */
export function stringsOf(content: string): { shown: string; spoken: string } {
  const joined = (values: string) =>
    (values.match(CSS_STRING) ?? [])
      .map((quoted) => quoted.slice(1, -1).replace(/\\(?:[\da-f]+ ?|(.))/g, "$1"))
      .join("");
  const [values = "", alternative] = content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, "").split(' / "');
  const shown = joined(values);
  return { shown, spoken: alternative === undefined ? shown : joined(`"${alternative}`) };
}

/** The text shown inside `element`, a line for each block, without secret fields. It stops soon after `limit`. */
export function shownText(element: Element, limit: number): string {
  let text = "";
  const add = (parent: Element, depth: number): void => {
    const { name: tag, unshown } = tagOf(parent);
    const { display, visibility } = getComputedStyle(parent);
    if (display === "none" || unshown || tag === "textarea" || tag === "select" || depth > MAX_DEPTH) return;
    if (parent.matches("[contenteditable],[role]") && hiddenKind(parent)) return;
    enter(parent, tag);
    const edge = runsOn(display) && tag !== "br" ? "" : "\n";
    text += edge;
    for (const child of flatChildren(parent)) {
      if (text.length > limit) break;
      if (child instanceof Element) add(child, depth + 1);
      else if (child instanceof Text && visibility === "visible") text += textOf(child).replace(SPACING, " ");
    }
    text += edge;
  };
  enterAround(element);
  add(element, 0);
  return text.split("\n").map(squeeze).filter(Boolean).join("\n");
}

const NOT_PROSE = "script,style,textarea,[contenteditable]";

/** The text of a subtree that is not shown. */
export function hiddenText(node: Node): string {
  if (!(node instanceof Element)) return node.nodeValue ?? "";
  if (node.matches(NOT_PROSE)) return "";
  if (!node.querySelector(NOT_PROSE)) return node.textContent;
  return Array.from(node.childNodes, hiddenText).join(" ");
}
