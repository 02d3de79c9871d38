// What surrounds a control: shown in its prompt, and compared afterwards to see that nothing moved.
import { kindOfName } from "../../redact/field-names";
import { secretKind } from "../../redact/fields";
import { redactText } from "../../redact/text";
import { flatClosest, flatParent, shadowRootOf } from "../dom";
import { nameOf, redactValue, visibleText } from "../read/describe";
import { rowOf } from "../read/rows";
import { sameValue } from "./compare";
import { textIn } from "./edit";
import { activatedBy, DIALOGS, destinationOf, formOf, formProperty } from "./facts";
import { givenValues } from "./kept";
import { linesNextTo, recipientsAndAmounts, shortened, withoutCounters } from "./nearby";
import { keyOf, stamp } from "./stamp";

const FIELDS = "input,select,textarea,[contenteditable]:not([contenteditable=false])";
const NOT_VALUES = ["submit", "button", "image", "reset"];
const TOKEN_NAME = /token|csrf|nonce|secret|sig|key|auth|session|state/i;
const BOOKKEEPING_NAME = /^__|timestamp|elapsed|captcha|(?:^|[_-])(?:ts|js)(?:$|[_-])/i;
const NEARBY_CHARACTERS = 1500;
const MOST_CHARACTERS = 200_000;
const CURRENCY =
  "\\p{Sc}|\\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|BTC|ETH|kr)\\b|zł|Kč|円|元|원";
const AMOUNT = new RegExp(`(?:${CURRENCY})\\s?\\d[\\d.,']{0,20}|\\d[\\d.,']{0,20}\\s?(?:${CURRENCY})`, "gu");

/** The form, dialog or row that holds the control. */
function holderOf(element: Element): Element | null {
  return formOf(activatedBy(element) ?? element) ?? flatClosest(element, DIALOGS) ?? rowOf(element);
}

/** As much around the control as a person takes in at once. */
function surroundings(element: Element): Element {
  let around = element;
  for (let wider = flatParent(around); wider && around !== document.body; wider = flatParent(wider)) {
    const tooWide = visibleText(wider, NEARBY_CHARACTERS + 50).length > NEARBY_CHARACTERS;
    if (tooWide && around !== element) break;
    around = wider;
  }
  return around;
}

function fieldsIn(scope: Element | ShadowRoot): Element[] {
  const inside = [...scope.querySelectorAll("*")].flatMap((element) => {
    const root = element.localName.includes("-") ? shadowRootOf(element) : null;
    return root ? fieldsIn(root) : element.matches(FIELDS) ? [element] : [];
  });
  const owned = scope instanceof HTMLFormElement ? [...formProperty(scope, "elements")] : [];
  return [...new Set([...inside, ...owned.filter((element) => element.matches(FIELDS))])];
}

/** What a field would send. */
export function valuesOf(field: Element): string[] {
  if (field instanceof HTMLSelectElement) {
    return [...field.selectedOptions].flatMap((option) => (option.disabled ? [] : option.value));
  }
  if (!(field instanceof HTMLInputElement)) return [textIn(field)];
  if (field.files) return [...field.files].map((file) => file.name);
  return (field.type === "checkbox" || field.type === "radio") && !field.checked ? [] : [field.value];
}

export function labelOf(field: Element): string {
  const hidden = (field as HTMLInputElement).type === "hidden";
  return (hidden ? "" : nameOf(field)) || redactText(field.getAttribute("name") ?? "") || "Unnamed field";
}

/** Whether a backing field's value only repeats one that a person sees, perhaps as markup. */
export function isCopy(value: string, seen: string[]): boolean {
  const text = value.replace(/<[^<>]*>/g, " ");
  return text.trim() !== "" && seen.some((other) => sameValue(other, text));
}

/** A field as it was when the owner was asked. Its values never leave the page. */
export interface ShownField {
  field: Element;
  /** The name that it is sent under, or "" if it is not sent. */
  name: string;
  values: string[];
  /** True for a field that only the page's scripts fill. */
  backing: boolean;
  /** True if the page may set it as the form is sent: a secret, a token, a clock, or a backing field that is empty. */
  loose: boolean;
}

/** The values that a person can read in the fields. */
export function seenValues(fields: ShownField[]): string[] {
  return fields.flatMap(({ backing, loose, values }) => (backing || loose ? [] : values));
}

export interface Shown {
  fields: ShownField[];
  form: HTMLFormElement | null;
  destination: string;
}

/** What was last reported around each control. */
export const shownAround = new WeakMap<Element, Shown>();

// A hidden field can hold the real recipient, or a token that no rule would recognise.
const isToken = (name: string, value: string) => TOKEN_NAME.test(name) || /[\w+/=-]{20}/.test(value);

/** A hidden account number is shown, since it may be the real recipient. */
function isWithheld(name: string, value: string): boolean {
  const kind = kindOfName(name);
  return isToken(name, value) || (kind !== undefined && kind !== "bank account");
}

function noteField(field: Element, form: HTMLFormElement | null): ShownField {
  const { type } = field as HTMLInputElement;
  const [name, values] = [field.getAttribute("name") ?? "", valuesOf(field)];
  const [value = ""] = values;
  const hidden = type === "hidden";
  const backing = hidden || ((type === "text" || type === "textarea") && !field.checkVisibility());
  const bookkeeping = hidden && (isToken(name, value) || BOOKKEEPING_NAME.test(name));
  const loose = !!secretKind(field) || bookkeeping || (backing && value === "");
  const sent = (field as HTMLInputElement).form === form && !field.matches(":disabled");
  return { field, name: sent ? name : "", values, backing, loose };
}

function describeField({ field, values, backing, loose }: ShownField, seen: string[]) {
  const { type, checked } = field as HTMLInputElement;
  const raw = values.join(", ");
  const hidden = type === "hidden";
  const secret = secretKind(field);
  const shown = () => {
    if (secret) return raw ? `(${secret}, not shown)` : "";
    if (type === "checkbox" || type === "radio") return checked ? "checked" : type === "radio" ? "" : "not checked";
    if (hidden) return isWithheld(field.getAttribute("name") ?? "", raw) ? "(not shown)" : redactText(raw);
    const options = field instanceof HTMLSelectElement && [...field.selectedOptions].map((option) => option.label);
    return options ? redactText(options.join(", ")) : redactValue(field, raw);
  };
  return {
    key: keyOf(field),
    label: labelOf(field),
    hidden,
    radio: type === "radio",
    value: shown(),
    stamp: stamp(values),
    empty: raw === "",
    backing,
    loose,
    copy: backing && !loose && isCopy(raw, seen),
    kept: givenValues.get(field)?.() ?? "",
  };
}

export function contextOf(element: Element) {
  const holder = holderOf(element);
  const scope = holder ?? surroundings(element);
  const text = visibleText(scope, MOST_CHARACTERS);
  const near = holder ? [] : linesNextTo(element, scope);
  const steady = near.map(withoutCounters);
  const matters = holder ? withoutCounters(text) : [steady, recipientsAndAmounts(scope, text)];
  // An order's total often stands beside its form, not in it.
  const amounts = visibleText(document.body ?? scope, MOST_CHARACTERS).match(AMOUNT) ?? [];
  const form = scope instanceof HTMLFormElement ? scope : null;
  const fields = fieldsIn(scope)
    .filter((field) => !NOT_VALUES.includes((field as HTMLInputElement).type))
    .map((field) => noteField(field, form));
  shownAround.set(element, { fields, form, destination: form ? destinationOf(form, element) : "" });
  const seen = seenValues(fields);
  return {
    fields: fields.map((field) => describeField(field, seen)),
    text: shortened(near),
    steadyText: shortened(steady),
    textStamp: stamp(matters, location.href),
    nearbyAmountsStamp: stamp(text.match(AMOUNT)),
    amountsStamp: stamp(amounts),
  };
}
