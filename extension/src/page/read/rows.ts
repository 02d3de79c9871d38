// Which record a row of a list or table holds. Pages reuse a row's elements for other records.
import { flatChildren, flatParent, shadowRootOf, soleText } from "../dom";
import { plainRowOf } from "./lists";
import { isRow, semanticRole } from "./roles";
import { type Tag, tagOf } from "./tags";
import { squeeze } from "./text";

const MAX_LENGTH = 1000;
const MAX_NODES = 1000;
const UNIT = "(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)";
const SPAN = `(?:(?:\\d+(?:\\.\\d+)? ?|an? |a few |less than a )${UNIT}\\b ?)+`;
const TICKING = new RegExp(
  [
    "\\b\\d{1,3}:\\d\\d:\\d\\d(?:[.,]\\d+)?(?: ?[ap]m\\b)?",
    `\\b${SPAN}(?:ago|left|remaining)\\b|\\bin ${SPAN}|\\bjust now\\b`,
    "\\b(?:\\d+ ?[hm] )*\\d+(?:\\.\\d+)? ?(?:ms|s|secs?|seconds?)\\b",
    "\\b(?:vor|hace|il y a|há) \\d+ ?(?:se[ckg]|min|h|st)\\p{L}*|\\d+ ?(?:秒|分|分钟|時間|小时)前",
  ].join("|"),
  "giu",
);
const HOURS_AND_MINUTES = /\b\d\d?:\d\d\b(?: ?[ap]m\b)?/gi;

/** Takes out times that can only be running: those with seconds, ages and countdowns. */
export function withoutTicking(text: string): string {
  return text.replace(TICKING, "");
}

export function withoutClocks(text: string): string {
  return withoutTicking(text).replace(HOURS_AND_MINUTES, "");
}

export function rowOf(element: Element): Element | null {
  for (let at: Element | null = element; at; at = flatParent(at)) if (isRow(semanticRole(at))) return at;
  return plainRowOf(element);
}

class RecordReader {
  texts = "";
  values = "";
  /** The texts that are not those of buttons. */
  words = "";
  private nodes = 0;

  constructor(private readonly without: Element | undefined) {}

  read(parent: Element, tag: Tag, inButton: boolean): void {
    // Asking for a closed root is slow, and pages give those to custom elements.
    const root = tag.custom ? shadowRootOf(parent, tag) : tag.host ? parent.shadowRoot : null;
    const sole = soleText(parent, tag, root);
    if (sole !== undefined) {
      this.text(sole, inButton);
      return;
    }
    const children = flatChildren(parent, tag, root);
    for (let at = 0; at < children.length && this.texts.length <= MAX_LENGTH && ++this.nodes <= MAX_NODES; at++) {
      const child = children[at] as Node;
      const type = child.nodeType;
      if (type === 1 && child !== this.without) this.element(child as Element, inButton);
      else if (type === 3) this.text((child as Text).data, inButton);
    }
  }

  private text(data: string, inButton: boolean): void {
    const text = data.trim();
    if (text === "") return;
    this.texts += `${text}\0`;
    if (!inButton) this.words += text;
  }

  private element(element: Element, inButton: boolean): void {
    const tag = tagOf(element);
    const { name } = tag;
    if (name === "input" || name === "textarea" || name === "select") {
      this.values += `${(element as HTMLInputElement).value}\0`;
    } else if (name !== "li" && name !== "tr" && !tag.unshown) this.read(element, tag, inButton || name === "button");
  }
}

/** The row's own texts, each followed by a NUL. What its fields hold counts only if it has no other words. */
export function recordOf(row: Element | null, without?: Element): string {
  if (!row) return "";
  const reader = new RecordReader(without);
  reader.read(row, tagOf(row), false);
  const { texts, values, words } = reader;
  return values === "" || /\p{L}/u.test(words) ? texts : values + texts;
}

/** Whether a plain element could be a row: it has text of its own, and not a whole page of it. */
export function holdsRecord(element: Element): boolean {
  const reader = new RecordReader(undefined);
  reader.read(element, tagOf(element), false);
  return reader.words + reader.values !== "" && reader.texts.length <= MAX_LENGTH;
}

function piecesOf(record: string): string[] {
  // A framework may write "5", " min ago" as two nodes, so clocks are taken out of the joined text too.
  return withoutClocks(record.replace(/(\d)\0(?=:|[a-z]+ ago\0|s\0)|:\0/g, (_, digit) => digit ?? ":"))
    .split("\0")
    .map(squeeze)
    .filter(Boolean);
}

/** Whether two readings of a row are of one record: clocks aside, text was at most added or taken at the end. */
export function sameRecord(before: string, now: string): boolean {
  if (before === now) return true;
  const [a, b] = [piecesOf(before), piecesOf(now)];
  const shared = Math.min(a.length, b.length);
  return (shared > 0 || a.length === b.length) && a.slice(0, shared).every((piece, at) => piece === b[at]);
}

/**
 * What must stay as it is when an action changes a row but leaves its record in place: its texts up to the
 * first with a letter, and its surroundings, which change when a list shifts.
 */
export function identityOf(row: Element | null, control: Element): string {
  if (!row) return "";
  const pieces = piecesOf(recordOf(row, control));
  const head = pieces.slice(0, pieces.findIndex((piece) => /\p{L}/u.test(piece)) + 1 || undefined);
  const around = [row.previousElementSibling, row.nextElementSibling].map((other) => piecesOf(recordOf(other)));
  return JSON.stringify([head, around, row.parentElement?.childElementCount]);
}
