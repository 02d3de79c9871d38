// Puts values into fields, and checks afterwards that the page kept them.
import { Refusal } from "../../channel";
import { secretKind } from "../../redact/fields";
import { redactText } from "../../redact/text";
import { flatContains, focusedElement } from "../dom";
import { nameOf } from "../read/describe";
import { activatedBy, PICKERS } from "./facts";
import { noSuchOption, pick } from "./target";

/** Says how a control took a value: "" if as asked, "altered" if the page reworked it, or "rejected". */
export type Verify = () => "" | "altered" | "rejected";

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

export function selectContents(element: Element): void {
  if (isField(element)) element.select();
  else getSelection()?.selectAllChildren(element);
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
  return () => {
    const after = plain(textIn(element));
    if (after === plain(text)) return "";
    return after === before || after === "" ? "rejected" : "altered";
  };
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

/** The file input that an element is, labels, holds or stands beside. */
export function fileInputOf(element: Element): HTMLInputElement {
  const selector = "input[type=file]";
  const own = activatedBy(element);
  if (own?.matches(selector)) return own as HTMLInputElement;
  for (const scope of [element, element.parentElement]) {
    const inputs = scope?.querySelectorAll<HTMLInputElement>(selector);
    if (inputs?.length === 1 && inputs[0]) return inputs[0];
  }
  throw new Refusal(
    "not_file",
    "it is not a file field; use the field's own ref, or call browser_takeover so that the owner picks the file",
  );
}

let received: Uint8Array<ArrayBuffer>[][] = [];

/** Files come in pieces, since a message to the browser holds at most 1 MiB. */
export function receiveChunk({ first, file, data }: { first?: boolean; file: number; data: string }): void {
  if (first) received = [];
  const binary = atob(data);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  received[file] = [...(received[file] ?? []), bytes];
}

export function attachFiles(input: HTMLInputElement, files: { name: string; type: string; size: number }[]): void {
  const transfer = new DataTransfer();
  for (const [index, { name, type, size }] of files.entries()) {
    const file = new File(received[index] ?? [], name, { type });
    if (file.size !== size)
      throw new Refusal("stale", "the page changed while the file was on its way; upload it again");
    transfer.items.add(file);
  }
  received = [];
  input.files = transfer.files;
  announceEdit(input);
}
