// What surrounds a control: shown in its prompt, and compared afterwards to see that nothing moved.
import { secretKind } from "../../redact/fields";
import { redactText } from "../../redact/text";
import { flatClosest, flatParent, shadowRootOf } from "../dom";
import { nameOf, visibleText } from "../read/describe";
import { rowOf, withoutClocks } from "../read/rows";
import { textIn } from "./edit";
import { activatedBy, DIALOGS, formOf, formProperty } from "./facts";
import { keyOf, stamp } from "./stamp";

const FIELDS = "input,select,textarea,[contenteditable]:not([contenteditable=false])";
const NOT_VALUES = ["submit", "button", "image", "reset"];
const NEARBY_CHARACTERS = 1500;
const MOST_CHARACTERS = 200_000;
const CURRENCY =
  "\\p{Sc}|\\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|BTC|ETH|kr)\\b|zł|Kč|円|元|원";
const AMOUNT = new RegExp(`(?:${CURRENCY})\\s?\\d[\\d.,']{0,20}|\\d[\\d.,']{0,20}\\s?(?:${CURRENCY})`, "gu");

/** The form, dialog or row that holds the control; else as much around it as a person takes in at once. */
function surroundings(element: Element): Element {
  const holder = formOf(activatedBy(element) ?? element) ?? flatClosest(element, DIALOGS) ?? rowOf(element);
  if (holder) return holder;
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

function rawValue(field: Element): string {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.value).join("\n");
  if (field instanceof HTMLInputElement && field.files) return [...field.files].map((file) => file.name).join(", ");
  return textIn(field);
}

function describeField(field: Element) {
  const { type, checked } = field as HTMLInputElement;
  const raw = rawValue(field);
  const hidden = type === "hidden";
  const name = redactText(field.getAttribute("name") ?? "");
  const label = (hidden ? "" : nameOf(field)) || name || "Unnamed field";
  const secret = secretKind(field);
  const shown = () => {
    if (secret) return raw ? `(${secret}, not shown)` : "";
    if (type === "checkbox" || type === "radio") return checked ? "checked" : type === "radio" ? "" : "not checked";
    // A hidden field can hold the real recipient, or a token that no rule would recognise.
    if (hidden)
      return /token|csrf|nonce|secret|sig|key|auth|session|state/i.test(name) || /[\w+/=-]{20}/.test(raw)
        ? "(not shown)"
        : redactText(raw);
    const options = field instanceof HTMLSelectElement && [...field.selectedOptions].map((option) => option.label);
    return redactText(options ? options.join(", ") : raw);
  };
  return { key: keyOf(field), label, hidden, radio: type === "radio", value: shown(), stamp: stamp(raw, checked) };
}

export function contextOf(element: Element) {
  const scope = surroundings(element);
  const text = visibleText(scope, MOST_CHARACTERS);
  // An order's total often stands beside its form, not in it.
  const amounts = visibleText(document.body ?? scope, MOST_CHARACTERS).match(AMOUNT) ?? [];
  return {
    fields: fieldsIn(scope)
      .filter((field) => !NOT_VALUES.includes((field as HTMLInputElement).type))
      .map(describeField),
    text: text.slice(0, NEARBY_CHARACTERS).toWellFormed(),
    textStamp: stamp(withoutClocks(text), location.href),
    nearbyAmountsStamp: stamp(text.match(AMOUNT)),
    amountsStamp: stamp(amounts),
  };
}
