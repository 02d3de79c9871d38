// Refs: numbers that stand for an element for as long as it means what the agent saw.

import { Refusal } from "../../channel";
import { enterAround } from "../../redact/cells";
import { markRows, plainRowOf } from "./lists";
import { Naming } from "./names";
import { semanticRole } from "./roles";
import { holdsRecord, identityOf, recordOf, rowOf, sameRecord, withoutTicking } from "./rows";

/** How long after an action a change may still be put down to it. */
const ACTING_MS = 5000;
const GONE = "is gone, or has become something else";

/** What an element meant when it was read. */
export interface Meaning {
  role: string;
  name: string;
  record: string;
}

interface Handle {
  number: number;
  element: Element;
  /** A part of the page, such as a form or a scroll area, has none: it stays itself whatever it holds. */
  meaning: Meaning | undefined;
  /** Whether it is a control outside any list item or table row. */
  loose: boolean;
}

/** Added to each number outside the page, so that a ref of another document finds nothing here. */
export const DOCUMENT_ID = (1 + Math.floor(Math.random() * 2 ** 26)) * 2 ** 26;

const byNumber = new Map<number, Handle>();
const byElement = new Map<Element, Handle>();
let lastNumber = 0;
let newLooseControls = false;
let acting: { handle: Handle; identity: string; until: number } | undefined;

/** Says how the meaning differs from the handle's, if it does. */
function difference(handle: Handle, now: Meaning | undefined): string | undefined {
  const { element, meaning } = handle;
  if (meaning?.role !== now?.role) return "is now another kind of control";
  if (!meaning || !now) return undefined;
  const own = acting?.handle === handle && performance.now() < acting.until;
  if (own && (echoes(element, now) || identityOf(rowOf(element), element) === acting?.identity)) {
    handle.meaning = now;
    return undefined;
  }
  if (meaning.name !== now.name && withoutTicking(meaning.name) !== withoutTicking(now.name)) {
    return "has another name now";
  }
  return sameRecord(meaning.record, now.record) ? undefined : "is in a row that now holds something else";
}

/** A row that is edited in place shows what is typed into its field. */
function echoes(element: Element, { role, record }: Meaning): boolean {
  const typed = role === "textbox" && element.matches(":focus") && (element as HTMLInputElement).value?.trim();
  return !!typed && record.includes(typed);
}

function drift(handle: Handle): string | undefined {
  const { element, meaning } = handle;
  if (!element.isConnected) return GONE;
  if (!meaning) return undefined;
  const role = semanticRole(element);
  enterAround(element);
  return difference(handle, { role, name: new Naming(element, role).name, record: recordOf(rowOf(element)) });
}

/** The element's number, which is a new one if its meaning has changed. */
export function numberOf(element: Element, meaning?: Meaning, loose = false): number {
  const known = byElement.get(element);
  if (known && !difference(known, meaning)) {
    // Keep the longest reading, so that a row cannot turn into another by shrinking and growing again.
    if (meaning && known.meaning && meaning.record.length > known.meaning.record.length) known.meaning = meaning;
    return known.number;
  }
  if (known) byNumber.delete(known.number);
  const handle = { number: ++lastNumber, element, meaning, loose };
  newLooseControls ||= loose;
  byNumber.set(handle.number, handle);
  byElement.set(element, handle);
  return handle.number;
}

/** Ties the controls of plain lists to their records. A walk must end with it, since only twins show such a list. */
export function findPlainRows(): void {
  if (!newLooseControls) return;
  newLooseControls = false;
  const controls: { element: Element; meaning: Meaning }[] = [];
  for (const { element, meaning, loose } of byElement.values())
    if (loose && meaning) controls.push({ element, meaning });
  const records = new Map<Element | null, string>();
  for (const row of markRows(controls, holdsRecord)) records.set(row, recordOf(row));
  if (records.size === 0) return;
  for (const { element, meaning } of controls) meaning.record = records.get(plainRowOf(element)) ?? meaning.record;
}

/** The number that the element was last given. */
export function knownNumber(element: Element | null): number | undefined {
  return element ? byElement.get(element)?.number : undefined;
}

export function resolve(ref: number): Element {
  const handle = byNumber.get(ref - DOCUMENT_ID);
  const cause = handle ? drift(handle) : GONE;
  if (!handle || cause) throw new Refusal("stale", `that element ${cause}; take a new snapshot`);
  return handle.element;
}

/** The agent is about to act on the element, so the ref survives what that does to its name or the rest of its row. */
export function actingOn(element: Element): void {
  doneActing();
  const handle = byElement.get(element);
  if (handle) acting = { handle, identity: identityOf(rowOf(element), element), until: performance.now() + ACTING_MS };
}

/** Takes on what the last action did. Later changes are the page's own. */
export function doneActing(): void {
  if (acting) drift(acting.handle);
  acting = undefined;
}

export function forgetRemoved(): void {
  for (const [element, handle] of byElement) {
    if (element.isConnected) continue;
    byElement.delete(element);
    byNumber.delete(handle.number);
  }
}
