// Where a document's secrets are at one moment.
import { add, type Box, EVERYTHING, type FrameReport, grow, project, type Size, type View } from "../../pixels/box";
import { flatParent } from "../dom";
import { frameIdOf } from "../frames";
import { generatedBoxes } from "./generated";
import type { Marks } from "./marks";
import { animationReach, inViewTransition, isUntransformed } from "./motion";
import type { Stretch } from "./passage";

/** Room for glyphs that overhang their box, and for the blur of compression. In CSS pixels. */
const MARGIN = 3;

export interface Sample {
  boxes: Map<Node, Box[]>;
  frames: Map<Node, FrameReport>;
  size: Size;
  view: View;
}

const range = new Range();

function viewport(): { size: Size; view: View } {
  const density = window === top ? devicePixelRatio : 1;
  const { offsetLeft = 0, offsetTop = 0, scale = 1 } = (window === top && visualViewport) || {};
  const size = { width: Math.round(innerWidth * density), height: Math.round(innerHeight * density) };
  return { size, view: { x: offsetLeft, y: offsetTop, unit: density * scale } };
}

function isShown(element: Element | null): boolean {
  if (!element) return false;
  return element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";
}

function rectsOf(node: Text | Element, stretches: Stretch[]): DOMRect[] {
  if (!node.isConnected || !isShown(node instanceof Text ? flatParent(node) : node)) return [];
  if (node instanceof Element) {
    if (!node.hasAttribute("contenteditable")) return [node.getBoundingClientRect()];
    range.selectNodeContents(node);
    return [node.getBoundingClientRect(), range.getBoundingClientRect()];
  }
  return stretches.flatMap(([start, end]) => {
    range.setStart(node, Math.min(start, node.length));
    range.setEnd(node, Math.min(end, node.length));
    return [...range.getClientRects()];
  });
}

function contentCorner(frame: Element): Box {
  const rect = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const left = rect.left + frame.clientLeft + Number.parseFloat(paddingLeft);
  const top = rect.top + frame.clientTop + Number.parseFloat(paddingTop);
  return { left, top, right: left, bottom: top };
}

export function takeSample(marks: Marks): Sample {
  const sample: Sample = { boxes: new Map(), frames: new Map(), ...viewport() };
  if (!document.documentElement || inViewTransition()) sample.boxes.set(document, [EVERYTHING]);
  if (marks.secrets.size + marks.generators.size + marks.embeds.size === 0) return sample;

  const reachOf = animationReach(marks.roots);
  const placed = (node: Node, boxes: Box[], margin: number) => {
    if (boxes.length === 0) return [];
    const reach = grow(reachOf(node), margin, margin);
    return boxes.map((box) => project(add(box, reach), sample.view));
  };
  const drawn = (node: Text | Element, stretches: Stretch[]) =>
    rectsOf(node, stretches).filter((rect) => rect.width > 0 && rect.height > 0);

  for (const [node, stretches] of marks.secrets) {
    const boxes = placed(node, drawn(node, stretches), MARGIN);
    if (boxes.length > 0) sample.boxes.set(node, boxes);
  }
  for (const element of marks.generators) {
    const boxes = placed(element, element.isConnected && isShown(element) ? generatedBoxes(element) : [], MARGIN);
    if (boxes.length > 0) sample.boxes.set(element, [...(sample.boxes.get(element) ?? []), ...boxes]);
  }
  for (const embed of marks.embeds) {
    const [box] = placed(embed, drawn(embed, []), 1);
    if (!box) continue;
    const frame = frameIdOf(embed);
    const [corner] = frame === undefined ? [] : placed(embed, [contentCorner(embed)], 1);
    if (frame === undefined || !corner) sample.boxes.set(embed, [box]);
    else sample.frames.set(embed, { frame, box, corner, unit: isUntransformed(embed) ? sample.view.unit : 0 });
  }
  return sample;
}
