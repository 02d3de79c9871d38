// What the service needs to know about an element to class the effect of using it.
import { secretKind } from "../../redact/fields";
import { redactText, redactUrl } from "../../redact/text";
import { flatClosest } from "../dom";
import { FRAMES, frameIdOf } from "../frames";
import { isDisabled, nameOf, roleOf, visibleText } from "../read/describe";
import { rowOf, withoutClocks } from "../read/rows";
import { keyOf, stamp } from "./stamp";

export const DIALOGS = "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]";
const LINE_TYPES = ["text", "search", "email", "url", "tel", "password", "number"];
/** The types of input that open a picker, and how each spells its value. */
export const PICKERS: Record<string, string> = {
  date: "2027-01-31",
  time: "14:30",
  "datetime-local": "2027-01-31T14:30",
  month: "2027-01",
  week: "2027-W05",
  color: "#336699",
  range: "5, within its range and step",
};
const HINT_ATTRIBUTES = /^(id|class|name|title|alt|icon|data-(action|icon|test.*|(turbo-)?(method|confirm))|hx-.*)$/;
// What an inline handler calls: the page's own functions, and a form's submit.
const CALLED = /(?<![.\w])(?!confirm\()\w+(?=\()|(?<=\.)(?:requestS|s)ubmit(?=\()/g;
const MOST_HINT_ELEMENTS = 8;
const MOST_SURROUNDINGS = 8;

/** Controls that were seen to submit a form from a script. */
export const scriptedSubmitters = new WeakSet<Element>();

/** How an element takes text: as one line, as many, through a picker, or not at all. */
export function editKind(element: Element): "line" | "text" | "picker" | "" {
  if (element instanceof HTMLInputElement) {
    return LINE_TYPES.includes(element.type) ? "line" : element.type in PICKERS ? "picker" : "";
  }
  return element instanceof HTMLTextAreaElement || (element as HTMLElement).isContentEditable ? "text" : "";
}

/** The native control that a click on `element` sets off, through any label. */
export function activatedBy(element: Element): Element | null {
  const control = flatClosest(element, "a[href],area[href],button,input,select,textarea,label");
  return control instanceof HTMLLabelElement ? control.control : control;
}

export function formOf(element: Element): HTMLFormElement | null {
  const { form } = element as HTMLInputElement;
  return form instanceof HTMLFormElement ? form : (flatClosest(element, "form") as HTMLFormElement | null);
}

/** A field named "elements" or "action" hides the form's own property, so ask the prototype. */
export function formProperty<Key extends keyof HTMLFormElement>(form: HTMLFormElement, key: Key): HTMLFormElement[Key] {
  return Reflect.get(HTMLFormElement.prototype, key, form);
}

function isSubmitButton(element: Element | null): element is HTMLButtonElement | HTMLInputElement {
  const native = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return native && (element.type === "submit" || element.type === "image");
}

function routeOf(form: HTMLFormElement, control: Element, elements = [...formProperty(form, "elements")]) {
  // Enter in a field presses the form's first submit button.
  const button = isSubmitButton(control) ? control : elements.find(isSubmitButton);
  const action = button?.hasAttribute("formaction") ? button.formAction : formProperty(form, "action");
  const override = elements.find((field) => field.getAttribute("name") === "_method")?.getAttribute("value");
  return { button, action, method: override || button?.formMethod || formProperty(form, "method") };
}

/** How and where `element` sends a form. The query is left out, since pages put tokens there. */
export function destinationOf(form: HTMLFormElement, element: Element): string {
  const { method, action } = routeOf(form, activatedBy(element) ?? element);
  return `${method} ${action.split(/[?#]/, 1)[0]}`;
}

function codeNamesOf(elements: Element[]): string {
  const names = elements.flatMap((element) => ["id", "class"].map((name) => element.getAttribute(name) ?? ""));
  return redactText(names.join(" ")).slice(0, 1200).toWellFormed();
}

/** What the page's code calls the elements around a field, which tells a terminal or a code cell from a document. */
function surroundingsOf(field: Element): string {
  const around: Element[] = [];
  for (
    let at = field.parentElement;
    at && at !== document.body && around.length < MOST_SURROUNDINGS;
    at = at.parentElement
  )
    around.push(at);
  return codeNamesOf(around);
}

function describeForm(form: HTMLFormElement, control: Element) {
  const elements = [...formProperty(form, "elements")];
  const { button, action, method } = routeOf(form, control, elements);
  return {
    action,
    method: redactText(method).toLowerCase(),
    button: button ? nameOf(button) : "",
    hints: flatClosest(form, "search,[role=search]") ? "search" : codeNamesOf([form]),
    secrets: [...new Set(elements.flatMap((field) => secretKind(field) ?? []))],
  };
}

/** The words that a page's code has for a control: all that an unlabelled icon has to go by. */
function hintsOf(element: Element, hit: Element): string {
  const inner = [...element.querySelectorAll("svg,use,i,img,[class*=icon],[icon]")].slice(0, MOST_HINT_ELEMENTS);
  const words = [...new Set([element, hit, ...inner])].flatMap((part) =>
    [...part.attributes].flatMap(({ name, value }) => {
      if (name === "onclick") return value.match(CALLED) ?? [];
      if (HINT_ATTRIBUTES.test(name)) return /^(data-.*(method|confirm)|hx-)/.test(name) ? [name, value] : [value];
      return part.localName === "use" || name === "src" ? (value.match(/[^/#]{1,80}$/) ?? []) : [];
    }),
  );
  return redactText(words.join(" ")).slice(0, 600).toWellFormed();
}

/** `hit` is the innermost element under the pointer, whose ancestors decide what a click does. */
export function factsOf(element: Element, hit = element) {
  const control = activatedBy(hit) ?? element;
  const link = flatClosest(hit, "a[href],area[href]");
  const href = link ? (URL.parse(link.getAttribute("href") ?? "", link.baseURI)?.href ?? "") : "";
  const owner = formOf(control);
  const form = owner ? describeForm(owner, control) : undefined;
  const dialog = flatClosest(element, DIALOGS);
  const row = rowOf(element);
  const rowText = row ? visibleText(row, 2000) : "";
  const [role, name] = [roleOf(element), nameOf(element)];
  const submits = (!!owner && isSubmitButton(control)) || scriptedSubmitters.has(element);
  const secret = secretKind(control) ?? secretKind(element) ?? "";
  const input = control as HTMLInputElement;
  return {
    key: keyOf(element),
    stamp: stamp(keyOf(element), role, withoutClocks(name), href, submits, secret, form?.action, form?.method),
    rowStamp: stamp(withoutClocks(rowText)),
    origin: window.origin,
    role,
    name,
    tag: control.localName,
    type: control instanceof HTMLInputElement || control instanceof HTMLButtonElement ? control.type : "",
    innerName: control === element ? "" : nameOf(control),
    hints: hintsOf(element, hit),
    within: editKind(element) === "text" ? surroundingsOf(element) : "",
    disabled: isDisabled(element),
    readOnly: input.readOnly === true || element.getAttribute("aria-readonly") === "true",
    multiple: input.multiple === true || element.getAttribute("aria-multiselectable") === "true",
    secret,
    edit: editKind(element),
    popup: element.getAttribute("aria-haspopup")?.slice(0, 20) ?? "",
    expanded: element.getAttribute("aria-expanded")?.slice(0, 20) ?? "",
    selected: element.getAttribute("aria-selected") === "true",
    href: href && redactUrl(href),
    submits,
    scripted: scriptedSubmitters.has(element),
    form: form && { ...form, action: redactUrl(form.action) },
    dialog: dialog ? visibleText(dialog, 400) || "(empty)" : "",
    alert: dialog?.getAttribute("role") === "alertdialog",
    row: rowText,
    frame: element.matches(FRAMES) ? (frameIdOf(element) ?? -1) : 0,
  };
}
