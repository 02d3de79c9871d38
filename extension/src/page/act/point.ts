// Finds a point at which the pointer really reaches an element.

import { Refusal } from "../../channel";
import type { FrameSpotArgs, Spot } from "../../protocol.gen";
import { within } from "../../wait";
import { elementAt, flatClosest, flatContains, flatParent } from "../dom";
import { frameElement } from "../frames";
import { nameOf, visibleText } from "../read/describe";
import { semanticRole } from "../read/roles";
import { DIALOGS } from "./facts";

export const CONTROLS = "a[href],button,input,select,textarea,summary,label,[onclick],[role=button],[role=link],iframe";
// Fractions of a box: the middle first, then spots that a nested control is less likely to take.
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.03, 0.08],
] as const;
const FRAME_TIMEOUT_MS = 100;
const UNCOVER_FRAMES = 30;
const ANIMATION_TIMEOUT_MS = 1000;

export interface Reach extends Spot {
  /** The innermost element at the point. */
  hit: Element;
}

export function nextFrame(): Promise<unknown> {
  return within(FRAME_TIMEOUT_MS, new Promise(requestAnimationFrame));
}

/** The element, and the labels that stand in for it when it is hidden from view. */
function facesOf(element: Element): Element[] {
  return [element, ...((element as HTMLInputElement).labels ?? [])];
}

function probe(element: Element, accepts: (face: Element, hit: Element) => boolean): Reach | undefined {
  let fallback: Reach | undefined;
  for (const face of facesOf(element)) {
    for (const { left, top, right, bottom, width, height } of boxesOf(face)) {
      const [x0, y0] = [Math.max(left, 0), Math.max(top, 0)];
      const [x1, y1] = [Math.min(right, innerWidth), Math.min(bottom, innerHeight)];
      if (x1 - x0 < 1 || y1 - y0 < 1) continue;
      for (const [across, down] of SPOTS) {
        const [x, y] = [Math.floor(x0 + (x1 - x0) * across), Math.floor(y0 + (y1 - y0) * down)];
        const hit = elementAt(x, y);
        if (!hit || !accepts(face, hit)) continue;
        const reach = { x, y, hit, box: { x: left, y: top, width, height } };
        const control = flatClosest(hit, CONTROLS);
        if (!control || control === face || control === element || !flatContains(face, control)) return reach;
        // A wrapper may be wholly filled by the control that does its work. Anything less is another control.
        if (control.localName !== "iframe" && fills(control, width, height)) fallback ??= reach;
      }
    }
  }
  return fallback;
}

function fills(control: Element, width: number, height: number): boolean {
  const box = control.getBoundingClientRect();
  return box.width * box.height >= width * height * 0.6;
}

/** An element whose children all float, or that has no box of its own, is reached through them. */
function boxesOf(element: Element): DOMRect[] {
  const own = [...element.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  return own.length > 0 ? own : [...element.children].flatMap(boxesOf);
}

/** A field's own placeholder, floating label or chosen value may lie over it. */
function decorates(field: Element, hit: Element): boolean {
  const tallest = field.getBoundingClientRect().height * 2 + 48;
  for (let wrapper = flatParent(field); wrapper && wrapper !== document.body; wrapper = flatParent(wrapper)) {
    if (wrapper.getBoundingClientRect().height > tallest) return false;
    if (flatContains(wrapper, hit)) return getComputedStyle(hit).position !== "fixed";
  }
  return false;
}

/** The finite animations that are moving what holds the element. */
function movingAnimations(element: Element): Animation[] {
  const moving = ({ effect, playState }: Animation) =>
    playState === "running" &&
    effect instanceof KeyframeEffect &&
    effect.getComputedTiming().endTime !== Infinity &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some(isGeometry));
  const animations: Animation[] = [];
  for (let at = flatParent(element); at; at = flatParent(at)) animations.push(...at.getAnimations().filter(moving));
  return animations;
}

const isGeometry = (property: string) =>
  /^(transform|translate|scale|top|left|right|bottom|margin|.*[hH]eight)/.test(property);

/** Scrolls to the element if need be. `field` allows for the decorations of a text field. */
export async function reach(element: Element, field = false): Promise<Reach> {
  const accepts = (face: Element, hit: Element) => flatContains(face, hit) || (field && decorates(element, hit));
  // A menu or dialog that is still sliding in would move from under the pointer.
  const moving = movingAnimations(element).map((animation) => animation.finished);
  if (moving.length > 0) await within(ANIMATION_TIMEOUT_MS, Promise.allSettled(moving));
  const inView = probe(element, accepts);
  if (inView) return inView;
  const visible = facesOf(element).findLast((face) => boxesOf(face).length > 0);
  if (!visible)
    throw new Refusal("hidden", "it is not visible now; hover or open what holds it, or take a new snapshot");
  await scrollTo(visible);
  // What covers it may be a list or a dialog that is fading out.
  for (let frames = 0; frames < UNCOVER_FRAMES; frames++, await nextFrame()) {
    const uncovered = probe(element, accepts);
    if (uncovered) return uncovered;
  }
  const box = boxesOf(visible)[0] ?? visible.getBoundingClientRect();
  return refuseCovered(elementAt(box.left + box.width / 2, box.top + box.height / 2));
}

async function scrollTo(element: Element): Promise<void> {
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  // The browser routes input between frames by what it last drew.
  if (window.length > 0 || window !== top) await nextFrame().then(nextFrame);
}

function refuseCovered(cover: Element | null): never {
  if (!cover)
    throw new Refusal("covered", "it lies outside the visible page, where a person could not reach it either");
  // A backdrop is known by the dialog that it holds.
  const named = flatClosest(cover, "dialog,[role],[aria-label]") ?? cover.querySelector(DIALOGS) ?? cover;
  const description = `${semanticRole(named) || named.localName} ${JSON.stringify(nameOf(named) || visibleText(named, 80))}`;
  throw new Refusal(
    "covered",
    `something else covers it; close that first, or take a new snapshot\nIt is covered by: ${description}`,
  );
}

/** Moves a spot in a child frame into this frame's viewport. */
export async function throughFrame({ frame, spot }: FrameSpotArgs): Promise<Spot> {
  const element = frameElement(frame) as HTMLElement;
  let moved = place(element, spot);
  if (elementAt(moved.x, moved.y) === element) return moved;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  scrollBy({ top: place(element, spot).y - innerHeight / 2, behavior: "instant" });
  await nextFrame().then(nextFrame);
  moved = place(element, spot);
  const hit = elementAt(moved.x, moved.y);
  return hit === element ? moved : refuseCovered(hit);
}

function place(frame: HTMLElement, { x, y, box }: Spot): Spot {
  const outer = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = outer.width / frame.offsetWidth;
  const left = outer.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale;
  const top = outer.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale;
  return {
    x: left + x * scale,
    y: top + y * scale,
    box: { x: left + box.x * scale, y: top + box.y * scale, width: box.width * scale, height: box.height * scale },
  };
}
