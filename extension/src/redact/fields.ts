// Decides which fields are secret, and keeps track of their values.
import { secretColumnOf } from "./cells";
import { kindOfAutocomplete, kindOfName, namesAnExpiry } from "./field-names";
import { pageValues } from "./known";
import type { KnownValue } from "./span";
import { cellAbove, ROWS } from "./tables";
import { IDENTITY } from "./values";

export const FIELDS = "input,textarea,select,[contenteditable]";
const NO_TEXT = new Set([
  "checkbox",
  "radio",
  "button",
  "submit",
  "reset",
  "image",
  "file",
  "range",
  "color",
  "hidden",
]);
const REVEAL_BUTTON = /^\W*(?:hide|verbergen|ausblenden|masquer|ocultar|nascondi|скрыть|隐藏|非表示)\W*$/i;

/** A field stays secret once it has been, also after "show password" changes its type. */
const secretFields = new Map<Element, string>();
/** The ids and names of those fields, for when a page replaces one with a new element. */
const secretIdentities = new Map<string, string>();
const judged = new WeakSet<Element>();
let labelsByRoot: Map<Node, Map<string, string>> | undefined;
let announce: ((known: KnownValue) => void) | undefined;

/** What kind of secret `element` is a field for, if only its owner may fill it. */
export function secretKind(element: Element): string | undefined {
  const kind = hiddenKind(element);
  return kind === IDENTITY ? undefined : kind;
}

/** Like secretKind, with the fields that an agent may fill but not read. */
export function hiddenKind(element: Element): string | undefined {
  if (!isTextField(element)) return undefined;
  let kind = secretFields.get(element);
  // A page may go on to use an identity number's field for a password.
  if (!kind || kind === IDENTITY) {
    judged.add(element);
    kind = ownKind(element) ?? kindOfBoxes(element) ?? kindOfExpiry(element) ?? kind;
    if (!kind) return undefined;
    markSecret(element, kind);
  }
  learnValue(element, kind);
  return kind;
}

export function markSecret(field: Element, kind: string): void {
  secretFields.set(field, kind);
  for (const identity of identitiesOf(field)) secretIdentities.set(identity, kind);
}

/** Learns the values that secret fields hold by now. Of `candidates`, it judges those that are new and filled, and returns the rest. */
export function learnValues(candidates: Element[]): Element[] {
  for (const field of candidates) if (!judged.has(field) && fieldValue(field)) secretKind(field);
  for (const [field, kind] of secretFields) {
    learnValue(field, kind);
    if (!field.isConnected) secretFields.delete(field);
  }
  return candidates.filter((field) => !judged.has(field));
}

export function onNewValue(listener: (known: KnownValue) => void): void {
  announce = listener;
}

export function fieldValue(field: Element): string {
  const { value } = field as HTMLInputElement;
  return typeof value === "string" ? value : (field.textContent ?? "");
}

function learnValue(field: Element, kind: string): void {
  const boxes = boxesAround(field);
  const known = { value: boxes ? boxes.map(fieldValue).join("") : fieldValue(field), kind };
  if (known.value && pageValues.add(known)) announce?.(known);
}

function isTextField(element: Element): boolean {
  const tag = element.localName;
  if (tag === "input") return !NO_TEXT.has((element as HTMLInputElement).type);
  return tag === "textarea" || tag === "select" || (element.getAttribute("contenteditable") ?? "false") !== "false";
}

function identitiesOf(field: Element): string[] {
  const name = field.getAttribute("name");
  return [field.id && `#${field.id}`, name && `@${name}`].filter((identity): identity is string => !!identity);
}

function ownKind(field: Element): string | undefined {
  const declared = kindOfAutocomplete(field.getAttribute("autocomplete") ?? "");
  if (declared) return declared;
  const { type } = field as HTMLInputElement;
  if (type === "email" || type === "search") return isMasked(field) ? "password" : undefined;
  let isIdentity = false;
  for (const name of namesOf(field)) {
    const kind = kindOfName(name);
    if (kind === IDENTITY) isIdentity = true;
    else if (kind && (field.localName !== "select" || kind === "card expiry")) return kind;
  }
  if (field.localName === "select") return undefined;
  if (isIdentity) return IDENTITY;
  if (type === "password" || isMasked(field) || hasHideButton(field)) return "password";
  if (secretFields.size + secretIdentities.size === 0) return undefined;
  for (const identity of identitiesOf(field)) if (secretIdentities.has(identity)) return secretIdentities.get(identity);
  // A nameless field that a page swapped in to reveal a password is known by its value.
  const value = fieldValue(field);
  return value.length >= 8 ? pageValues.kindOf(value) : undefined;
}

function isMasked(field: Element): boolean {
  return /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
}

/** A password that was revealed before the lease began may have only its "Hide" button to show for it. */
function hasHideButton(field: Element): boolean {
  const next = field.nextElementSibling;
  if (!next?.matches("button,[role=button]") || field.previousElementSibling?.matches(FIELDS)) return false;
  const name = next.getAttribute("aria-label") ?? next.textContent ?? "";
  return REVEAL_BUTTON.test(name) || (name.length < 32 && /hide|show/i.test(name) && kindOfName(name) === "password");
}

/** Each thing that a page calls an element. */
export function* namesOf(field: Element): Generator<string> {
  for (const attribute of ["name", "id", "aria-label", "placeholder", "title", "data-placeholder"]) {
    const name = field.getAttribute(attribute);
    if (name) yield name;
  }
  const root = field.getRootNode() as Document | ShadowRoot;
  const label = [labelFor(root, field.id), ownText(field.closest("label")), labelledBy(field)].filter(Boolean);
  yield* label;
  // A web component's field is named on its host.
  if (root instanceof ShadowRoot) for (const name of ["label", "name"]) yield root.host.getAttribute(name) ?? "";
  if (label.length === 0 && !field.hasAttribute("aria-label")) yield textBefore(field);
  yield secretColumnOf(field);
}

function labelledBy(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return ids.map((id) => root.getElementById?.(id)?.textContent ?? "").join(" ");
}

/** A label's text, less that of the fields inside it. */
function ownText(label: Element | null): string {
  let text = "";
  for (let node = label?.firstChild; node; node = node.nextSibling) {
    if (!(node instanceof Element && node.matches(FIELDS))) text += node.textContent;
  }
  return text.trim();
}

/** `field.labels` searches the whole document for each field, so the labels are indexed once per task. */
function labelFor(root: Document | ShadowRoot, id: string): string {
  if (!id) return "";
  if (!labelsByRoot) {
    labelsByRoot = new Map();
    queueMicrotask(() => {
      labelsByRoot = undefined;
    });
  }
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labels = new Map();
    for (const label of root.querySelectorAll<HTMLLabelElement>("label[for]")) {
      labels.set(label.htmlFor, `${labels.get(label.htmlFor) ?? ""} ${ownText(label)}`);
    }
    labelsByRoot.set(root, labels);
  }
  return labels.get(id) ?? "";
}

/** The short text that a reader would take for the label of `element`. */
function textBefore(element: Element): string {
  let at: Node | null = element;
  for (let steps = 0; at && steps < 6; steps++) {
    if (at instanceof Element && at.matches(ROWS)) {
      // Of the row before, only the cell right above can be a label.
      const above = cellAbove(element);
      if (above) return labelText(above) ?? "";
    }
    const previous: Node | null = at.previousSibling;
    at = previous ?? at.parentElement;
    if (!previous || previous instanceof Comment) continue;
    const text = labelText(previous);
    if (text !== "") return text ?? "";
  }
  return "";
}

/** A node's text, unless it is too much for a label or belongs to another control. */
function labelText(node: Node): string | undefined {
  if (node instanceof Element) {
    if (node.childElementCount > 3 || node.matches(`${FIELDS},a,button,script,style`)) return undefined;
    if (node.querySelector(FIELDS)) return undefined;
  }
  const text = node.textContent?.trim() ?? "";
  return text.length <= 80 ? text : undefined;
}

const isBox = (field: Element) => field instanceof HTMLInputElement && !NO_TEXT.has(field.type) && isShort(field);
const isShort = ({ maxLength, value }: HTMLInputElement) => (maxLength < 0 ? value.length <= 1 : maxLength <= 6);

/** The row of small boxes that `field` is one of, as for a code that is typed a digit to a box. */
function boxesAround(field: Element): HTMLInputElement[] | undefined {
  if (!isBox(field)) return undefined;
  const { maxLength } = field as HTMLInputElement;
  let group = field.parentElement;
  for (let depth = 0; group && depth < 3 && group.childElementCount <= 16; depth++, group = group.parentElement) {
    const inputs = group.getElementsByTagName("input");
    if (inputs[12]) return undefined;
    const boxes = [...inputs].filter((box) => isBox(box) && box.maxLength === maxLength);
    if (boxes.length >= 4) return boxes;
  }
  return undefined;
}

function kindOfBoxes(field: Element): string | undefined {
  const { maxLength, inputMode, type } = field as HTMLInputElement;
  if (maxLength < 0 && inputMode !== "numeric" && type !== "tel" && type !== "number") return undefined;
  const boxes = boxesAround(field);
  const first = boxes?.[0];
  if (!first) return undefined;
  const group = first.closest("fieldset,[role=group]");
  const caption = group && (group.getAttribute("aria-label") ?? group.querySelector("legend")?.textContent);
  const named = secretFields.get(first) ?? ownKind(first) ?? kindOfName(caption ?? (group ? labelledBy(group) : ""));
  return named ?? (maxLength === 1 && boxes.length <= 8 ? "one-time code" : undefined);
}

function kindOfExpiry(field: Element): string | undefined {
  const scope = (field as HTMLInputElement).form ?? field.parentElement?.parentElement?.parentElement;
  if (!scope || field.localName === "textarea" || scope.getElementsByTagName("input")[60]) return undefined;
  const caption = field.closest("fieldset")?.querySelector("legend")?.textContent ?? "";
  if (![...namesOf(field), caption].some(namesAnExpiry)) return undefined;
  const besideCard = [...scope.querySelectorAll("input")].some((other) => ownKind(other) === "card number");
  return besideCard ? "card expiry" : undefined;
}
