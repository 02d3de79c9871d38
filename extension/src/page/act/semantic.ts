// Stand-ins for trusted input, for when there is no debugger. A page can tell them from a person's.
import type { Keystroke } from "../../protocol.gen";
import { flatContains, focusedElement } from "../dom";
import { announceEdit, currentField } from "./edit";
import { editKind, formOf } from "./facts";
import type { Reach } from "./point";

const BUBBLING = { bubbles: true, cancelable: true, composed: true };

function point({ hit, x, y }: Reach, type: string, detail = 0): boolean {
  const init = { ...BUBBLING, clientX: x, clientY: y, detail, view: window };
  const event = type.startsWith("pointer")
    ? new PointerEvent(type, { ...init, pointerType: "mouse", isPrimary: true, pointerId: 1 })
    : new MouseEvent(type, init);
  return hit.dispatchEvent(event);
}

export function hover(reach: Reach): void {
  for (const type of ["pointerover", "pointerenter", "mouseover", "mouseenter", "pointermove", "mousemove"]) {
    point(reach, type);
  }
}

export function click(element: Element, reach: Reach, count: number): void {
  hover(reach);
  for (let detail = 1; detail <= count; detail++) {
    point(reach, "pointerdown", detail);
    if (point(reach, "mousedown", detail)) (element as HTMLElement).focus({ preventScroll: true });
    for (const type of ["pointerup", "mouseup", "click"]) point(reach, type, detail);
  }
  if (count === 2) point(reach, "dblclick", 2);
}

/** Replaces the selection in the focused field. */
export function insert(element: Element, text: string): void {
  // The command edits whatever has the focus, which a key's handler may have moved.
  if (!flatContains(element, focusedElement())) return;
  if (document.execCommand(text ? "insertText" : "delete", false, text) || !("value" in element)) return;
  element.value = text;
  announceEdit(element);
}

/**
 * Types a text, of which `keys` are the first characters. Unless `eachKey` is set or the page handles
 * the first key itself, that key brings in the whole text.
 */
export function type(element: Element, text: string, keys: Keystroke[], eachKey: boolean): void {
  const [first, ...others] = keys;
  if (!first) {
    insert(element, text);
    return;
  }
  const handled = !press(element, first, eachKey ? first.text : text);
  if (!eachKey && !handled) return;
  const focused = () => flatContains(currentField(element), focusedElement());
  for (const key of others) if (focused()) press(currentField(element), key);
  const rest = text.slice(keys.map((key) => key.text).join("").length);
  if (rest && focused()) insert(currentField(element), rest);
}

/** Returns false if the page handled the key itself. */
export function press(element: Element, key: Keystroke, text = key.text): boolean {
  const send = (kind: string) => {
    // Older pages read a keypress by its character's code.
    const charCode = kind === "keypress" ? (key.text?.codePointAt(0) ?? 0) : 0;
    const keyCode = charCode || key.keyCode;
    return element.dispatchEvent(new KeyboardEvent(kind, { ...BUBBLING, ...key, charCode, keyCode, which: keyCode }));
  };
  const unhandled = send("keydown") && (!key.text || send("keypress"));
  // A made-up key event has no default action, so the common ones are done here.
  if (unhandled) {
    const edit = editKind(element);
    const activates = element.matches(key.key === "Enter" ? "a[href],button,summary,input" : "button,summary,input");
    if (key.key === "Enter" && edit === "line") submitFrom(element);
    else if (edit && text) insert(element, key.key === "Enter" ? "\n" : text);
    else if (edit && key.key === "Backspace") insert(element, "");
    else if (activates && (key.key === "Enter" || key.key === " ")) (element as HTMLElement).click();
  }
  send("keyup");
  return unhandled;
}

function submitFrom(field: Element): void {
  const form = formOf(field);
  const button = form?.querySelector<HTMLElement>("button:not([type]),[type=submit]");
  if (button) button.click();
  else if (form) HTMLFormElement.prototype.requestSubmit.call(form);
}
