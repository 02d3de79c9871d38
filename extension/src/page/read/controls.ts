// The entry of an element that the agent can act on.
import { hiddenKind } from "../../redact/fields";
import { redactUrl } from "../../redact/text";
import { IDENTITY } from "../../redact/values";
import { checked, chosen, value, watch } from "./dirty";
import { labelsOf } from "./labels";
import { squeeze } from "./text";
import { holdsValue, optionsOf, readableValue, secretState } from "./values";

/** What follows a control's name: more states, and more parts of its text. */
export interface Details {
  states: string;
  text: string;
}

const NONE: Details = { states: "", text: "" };

function watchField(element: Element, tag: string): void {
  if (tag === "select") watch(element, chosen);
  else if (tag === "textarea") watch(element, value);
  else if (tag === "input") watch(element, isToggle(element) ? checked : value);
}

function isToggle(element: Element): boolean {
  const { type } = element as HTMLInputElement;
  return type === "checkbox" || type === "radio";
}

export function detailsOf(element: Element, tag: string, role: string, withUrl: boolean): Details {
  if (tag === "a") {
    const href = withUrl && (element as HTMLAnchorElement).href;
    return typeof href === "string" ? { states: "", text: `\t\t${squeeze(redactUrl(href))}` } : NONE;
  }
  watchField(element, tag);
  if (!holdsValue(element, role)) return NONE;
  const kind = hiddenKind(element);
  if (kind && kind !== IDENTITY) return { states: ` ${secretState(element, kind)}`, text: "" };
  // A carriage return stands for a line break, as a newline ends the entry.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they separate the parts of a reply
  const held = readableValue(element, kind).replace(/[\0-\x1f]/g, (mark) => (mark === "\n" ? "\r" : " "));
  const options =
    tag === "select"
      ? `\t\t${optionsOf(element as HTMLSelectElement)
          .map(squeeze)
          .join("\t")}`
      : "";
  return { states: "", text: `\t${held}${options}` };
}

/** Whether a hidden element is an input that pages hide on purpose, and work through a label or a button. */
export function usableWhileHidden(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return false;
  return element.type === "file" || (isToggle(element) && labelsOf(element).some((label) => label.checkVisibility()));
}

/** How far an area is scrolled, or "" if it cannot be. */
export function scrollState(element: Element, overflow: string): string {
  if (!/auto|scroll/.test(overflow) || element === document.documentElement) return "";
  // The body's overflow is the window's unless the root has one of its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflow === "visible") return "";
  const share = (at: number, range: number) => Math.round((100 * Math.abs(at)) / range);
  const down = element.scrollHeight - element.clientHeight;
  const across = element.scrollWidth - element.clientWidth;
  return (
    (down > 4 ? ` ${share(element.scrollTop, down)}% down` : "") +
    (across > 4 ? ` ${share(element.scrollLeft, across)}% across` : "")
  );
}
