// Puts values into fields, and checks afterwards that the page kept them.
import { Refusal } from "../../channel";
import { secretKind } from "../../redact/fields";
import { redactText } from "../../redact/text";
import { flatContains, focusedElement } from "../dom";
import { nameOf } from "../read/describe";
import { judge } from "./compare";
import { activatedBy, PICKERS } from "./facts";
import type { Verify } from "./kept";
import { noSuchOption, pick } from "./target";

export function isField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

export function takeFocus(element: Element): void {
  if (element === document.body || element === document.documentElement) return;
  if (!flatContains(element, focusedElement())) (element as HTMLElement).focus({ preventScroll: true });
  if (!flatContains(element, focusedElement())) {
    throw new Refusal("no_focus", "it does not take the keyboard focus; click it, or close the dialog in front of it");
  }
}

/** Refuses a key that would work a control inside `element`, and not the element that the owner was told of. */
export function refuseInnerFocus(element: Element): void {
  const focused = focusedElement();
  const own = focused === element || focused?.getRootNode() !== element.getRootNode();
  if (!own && focused && activatedBy(focused) === focused) {
    throw new Refusal("no_focus", "the focus is on another control inside it; use that control's ref");
  }
}

/** The field itself or, if the page has drawn it anew while it was typed in, the one in its place. */
export function currentField(element: Element): Element {
  const focused = focusedElement();
  if (element.isConnected || !focused || !isField(element) || !isField(focused) || secretKind(focused)) return element;
  return (element.id || element.name) && element.id === focused.id && element.name === focused.name ? focused : element;
}

/** Takes the focus from a field, which is when pages format, round or take back what was typed. */
export function commit(field: HTMLElement): void {
  const unsent = new Set(["change", "blur", "focusout"]);
  const listening = new AbortController();
  for (const type of unsent) field.addEventListener(type, () => unsent.delete(type), { signal: listening.signal });
  // A background tab that has no debugger gets no focus events from the browser.
  const silent = !document.hasFocus();
  field.blur();
  listening.abort();
  if (!silent) return;
  for (const type of unsent) field.dispatchEvent(new Event(type, { bubbles: type !== "blur", composed: true }));
}

export function selectContents(element: Element): void {
  if (isField(element)) element.select();
  else getSelection()?.selectAllChildren(element);
}

/** Selects a field's contents again if the page has moved the caret since. */
export function restoreSelection(element: Element): void {
  if (!isField(element) || element.selectionStart === null) return;
  if (element.selectionStart > 0 || element.selectionEnd !== element.value.length) element.select();
}

/** What a field or an editor holds. */
export function textIn(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: only innerText keeps an editor's paragraphs apart
  return isField(element) ? element.value : (element as HTMLElement).innerText;
}

export function expectText(element: Element, text: string): Verify {
  // Editors keep white space in their own ways.
  const plain = (value: string) =>
    isField(element) ? value.replaceAll("\r", "") : value.replace(/[\s\u200b\ufeff]+/g, " ").trim();
  const before = plain(textIn(element));
  const wanted = (element as HTMLInputElement).type === "datetime-local" ? text.replace(" ", "T") : plain(text);
  return () => judge(before, wanted, plain(textIn(currentField(element))));
}

/** What the browser tells a person about a field that it does not accept. */
export function complaintOf(field: HTMLInputElement): string {
  const message = secretKind(field) ? "It is a secret field, which the owner must fill in." : field.validationMessage;
  return redactText(`${JSON.stringify(nameOf(field))}: ${message}`)
    .slice(0, 600)
    .toWellFormed();
}

export function announceEdit(element: Element): void {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Sets a date, colour or the like. This world's setter is the browser's own, so frameworks see the edit. */
export function setPicker(input: HTMLInputElement, text: string): void {
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = text;
  // The browser takes a space between date and time, and gives back a "T".
  if (trial.value.toLowerCase() !== text.toLowerCase().replace(" ", "t")) {
    throw new Refusal("bad_value", `a ${input.type} field does not take that; write it like ${PICKERS[input.type]}`);
  }
  input.value = text;
  announceEdit(input);
}

export function chooseOptions(select: HTMLSelectElement, values: string[]): Verify {
  const options = [...select.options];
  // Only what a snapshot could show may be matched, or a guess would reveal a secret.
  const namesOf = (option: HTMLOptionElement) => [redactText(option.label), redactText(option.value)];
  const chosen = values.map(
    (value) => pick(options, value, namesOf) ?? noSuchOption(options.map((option) => redactText(option.label))),
  );
  if (chosen.some((option) => option.matches(":disabled")))
    throw new Refusal("disabled", "that option is disabled; choose another");
  for (const option of options) option.selected = chosen.includes(option);
  announceEdit(select);
  return () => (chosen.every((option) => option.selected || !option.isConnected) ? "" : "rejected");
}
