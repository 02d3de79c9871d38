// Scrolls the page, or the scroll area that holds an element.
import type { ScrollArgs } from "../../protocol.gen";
import { elementAt, flatParent } from "../dom";
import { nextFrame } from "./point";

// A little overlap keeps a line from falling between two screens.
const SCREEN = 0.85;

function scrollerOf(element: Element | null, sideways: boolean): Element | undefined {
  for (let at = element; at && at !== document.scrollingElement; at = flatParent(at)) {
    const room = sideways ? at.scrollWidth - at.clientWidth : at.scrollHeight - at.clientHeight;
    const style = getComputedStyle(at);
    if (room > 1 && /auto|scroll/.test(sideways ? style.overflowX : style.overflowY)) return at;
  }
  return undefined;
}

function areaFor(element: Element | undefined, sideways: boolean): Element {
  const page = document.scrollingElement ?? document.documentElement;
  if (element) return scrollerOf(element, sideways) ?? page;
  const pageScrolls = sideways ? page.scrollWidth > page.clientWidth : page.scrollHeight > page.clientHeight;
  // Many applications keep the page still and scroll a pane in its middle.
  return pageScrolls ? page : (scrollerOf(elementAt(innerWidth / 2, innerHeight / 2), sideways) ?? page);
}

/** With no direction, brings the element into view. `screens` is the distance. */
export async function scroll(element: Element | undefined, { direction, screens }: ScrollArgs) {
  const sideways = direction === "left" || direction === "right";
  const area = areaFor(element, sideways);
  const position = () => Math.round(Math.abs(sideways ? area.scrollLeft : area.scrollTop));
  const before = position();
  if (direction) {
    const step = (sideways ? area.clientWidth : area.clientHeight) * SCREEN * screens;
    const distance = {
      up: -step,
      left: -step,
      down: step,
      right: step,
      top: -area.scrollHeight,
      bottom: area.scrollHeight,
    };
    area.scrollBy({ [sideways ? "left" : "top"]: distance[direction], behavior: "instant" });
  } else {
    element?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  }
  // Scroll listeners, and so virtual lists, run with the next frame.
  if (position() !== before) await nextFrame();
  const end = sideways ? area.scrollWidth - area.clientWidth : area.scrollHeight - area.clientHeight;
  return { moved: position() !== before, position: position(), end };
}
