// Follows a document's secret fields for as long as the lease lasts.
import { focusedElement } from "../page/dom";
import { FIELDS, hiddenKind, learnValues, markSecret, onNewValue, secretKind } from "./fields";
import { pageValues } from "./known";
import type { KnownValue } from "./span";

/** `share` gets each value that is first seen here; `known` holds those seen in the lease's other documents. */
export function watchFields(known: KnownValue[], share: (value: KnownValue) => void, signal: AbortSignal): void {
  for (const value of known) pageValues.add(value);
  onNewValue(share);

  // Inputs that have been judged need no second look, and going over thousands of them at each event is slow.
  let candidates: Element[] | undefined;
  const learn = () => {
    note(observer.takeRecords());
    candidates = learnValues(candidates ?? [...document.querySelectorAll("input")]);
  };
  let fresh = false;
  pageValues.refresh = () => {
    if (fresh) return;
    fresh = true;
    queueMicrotask(() => {
      fresh = false;
    });
    learn();
  };

  // These run before the page's own handlers, which may repeat the value, clear the field or reveal it.
  const onEdit = (event: Event) => {
    // The event hides a field in a closed shadow root, but the focus does not.
    for (const field of [event.composedPath()[0], focusedElement()]) {
      if (field instanceof Element && field.matches(FIELDS)) secretKind(field);
    }
  };
  for (const type of ["input", "change", "focusin"]) addEventListener(type, onEdit, { capture: true, signal });
  for (const type of ["click", "submit", "beforeunload"]) {
    addEventListener(type, learn, { capture: true, signal });
  }

  const note = (changes: MutationRecord[]) => {
    for (const { target, oldValue, addedNodes } of changes) {
      for (const added of addedNodes) if (added instanceof Element) candidates = undefined;
      if (oldValue?.toLowerCase() !== "password" || !(target instanceof HTMLInputElement)) continue;
      if (!hiddenKind(target)) markSecret(target, "password");
    }
  };
  const observer = new MutationObserver(note);
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ["type"], attributeOldValue: true });
  signal.addEventListener("abort", () => observer.disconnect());

  for (const field of document.querySelectorAll("input[type=password]")) secretKind(field);
  learn();
}
