// Text that a style sheet puts before or after an element, and where it is drawn.
import { type Box, grow } from "../../pixels/box";
import { flatParent } from "../dom";
import { stringsOf } from "../read/text";

export const PSEUDOS = ["::before", "::after"] as const;
export type Pseudo = (typeof PSEUDOS)[number];

/** It leaves out icons and ornaments. */
export function generatedText(element: Element, pseudo: Pseudo): string {
  const { content } = getComputedStyle(element, pseudo);
  const text = content.includes('"') ? stringsOf(content).shown : "";
  return /[\p{L}\p{N}]/u.test(text) ? text : "";
}

/** The element's box, with any content that overflows it. */
function reachOf(element: Element): Box {
  const parent = getComputedStyle(element).display === "contents" && flatParent(element);
  if (parent) return reachOf(parent);
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const overflow = { x: element.scrollWidth - element.clientWidth, y: element.scrollHeight - element.clientHeight };
  return grow({ left, top, right, bottom }, overflow.x, overflow.y);
}

/** No script can measure a pseudo-element, so one that is out of the flow, as a tooltip is, is placed by its style. */
function boxOf(element: Element, pseudo: Pseudo): Box {
  const style = getComputedStyle(element, pseudo);
  const px = (...lengths: string[]) => lengths.reduce((sum, length) => sum + (Number.parseFloat(length) || 0), 0);
  const { e: shiftX, f: shiftY } = new DOMMatrix(style.transform);
  if (style.position !== "absolute" && style.position !== "fixed") {
    return grow(reachOf(element), Math.abs(shiftX + px(style.left)), Math.abs(shiftY + px(style.top)));
  }
  const own = getComputedStyle(element);
  const block = own.position !== "static" || own.transform !== "none" ? element : (element as HTMLElement).offsetParent;
  const onPage = !block || (block === document.body && getComputedStyle(block).position === "static");
  const corner = onPage ? { x: -scrollX, y: -scrollY } : block.getBoundingClientRect();
  const { x, y } = style.position === "fixed" ? { x: 0, y: 0 } : corner;
  const [left, top] = [x + shiftX + px(style.left, style.marginLeft), y + shiftY + px(style.top, style.marginTop)];
  const width = px(style.width, style.paddingLeft, style.paddingRight);
  const height = px(style.height, style.paddingTop, style.paddingBottom);
  // The margin is for borders, and for `translate`, whose percentages the style does not resolve.
  const slack = style.translate === "none" ? 8 : Math.max(width, height);
  return grow({ left, top, right: left + width, bottom: top + height }, slack, slack);
}

export function generatedBoxes(element: Element): Box[] {
  const drawn = (pseudo: Pseudo) => {
    const { display, visibility, opacity } = getComputedStyle(element, pseudo);
    return display !== "none" && visibility === "visible" && opacity !== "0" && generatedText(element, pseudo) !== "";
  };
  return PSEUDOS.filter(drawn).map((pseudo) => boxOf(element, pseudo));
}
