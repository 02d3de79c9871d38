// What a control holds, and the state that it is in. Text is not redacted yet, but a secret field gives none.
import { markOf } from "../../redact/cells";
import { fieldValue, hiddenKind } from "../../redact/fields";
import { IDENTITY } from "../../redact/values";
import { FIELDS } from "./roles";
import { shownText } from "./text";

const MAX_VALUE = 1_000_000;
const MAX_OPTIONS = 1000;
const ARIA_STATES = ["checked", "pressed", "selected", "expanded", "current", "invalid", "required", "readonly"];
const PLAIN_INPUTS = new Set(["text", "search", "button", "submit", "reset", "image", "checkbox", "radio", "number"]);

export function holdsValue(element: Element, role: string): boolean {
  if (FIELDS.has(role) || role === "progressbar" || role === "meter") return true;
  if (role === "listbox") return element.localName === "select";
  return role === "button" && (element as HTMLInputElement).type === "file";
}

function heldValue(element: Element): string {
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, (at) => at.label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return Array.from(element.files, (at) => at.name).join(", ");
  if (element.matches("input,textarea,progress,meter")) return String((element as HTMLInputElement).value);
  return element.ariaValueText ?? element.ariaValueNow ?? shownText(element, MAX_VALUE);
}

export function rawValue(element: Element, role: string): string {
  return holdsValue(element, role) ? readableValue(element, hiddenKind(element)) : "";
}

/** `kind` is the field's hidden kind. */
export function readableValue(element: Element, kind: string | undefined): string {
  if (!kind) return markOf(element) ?? heldValue(element);
  return kind === IDENTITY && isFilled(element) ? `[redacted ${kind}]` : "";
}

function isFilled(field: Element): boolean {
  return fieldValue(field).trim() !== "";
}

/** All that is told of a secret field. */
export function secretState(element: Element, kind: string): string {
  return `(${kind}, ${isFilled(element) ? "filled" : "empty"})`;
}

export function optionsOf(select: HTMLSelectElement): string[] {
  const labels: string[] = [];
  for (const option of select.options) {
    if (labels.length === MAX_OPTIONS) return [...labels, `(${select.length - MAX_OPTIONS} more were cut)`];
    if (!option.hidden) labels.push(option.disabled ? `${option.label} (disabled)` : option.label);
  }
  return labels;
}

function nativeStates(element: Element, tag: string): string {
  if (tag === "summary") return element.parentElement?.hasAttribute("open") ? " expanded" : " collapsed";
  if (tag !== "input" && tag !== "textarea" && tag !== "select") return "";
  const { type, checked, indeterminate, required, readOnly } = element as HTMLInputElement;
  let states = tag === "input" && !PLAIN_INPUTS.has(type) && type !== "password" ? ` type=${type}` : "";
  if (indeterminate) states += " mixed";
  else if (checked) states += " checked";
  return states + (required ? " required" : "") + (readOnly ? " readonly" : "");
}

function ariaStates(element: Element): string {
  let states = element.ariaDisabled === "true" ? " disabled" : "";
  for (const state of ARIA_STATES) {
    const value = element.getAttribute(`aria-${state}`);
    if (value === "mixed") states += " mixed";
    else if (value === "false") states += state === "expanded" ? " collapsed" : "";
    else if (value && value !== "undefined") states += ` ${state}`;
  }
  return states;
}

/** Words of Bridge's own, each after a space. */
export function statesOf(element: Element, tag: string, hasAria: boolean): string {
  const disabled = tag !== "a" && element.matches(":disabled") ? " disabled" : "";
  const native = nativeStates(element, tag) + disabled;
  // Pages often give a state both ways.
  return hasAria ? [...new Set((native + ariaStates(element)).split(" "))].join(" ") : native;
}
