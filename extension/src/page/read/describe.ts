import { enterAround, markOf } from "../../redact/cells";
import { fieldValue } from "../../redact/fields";
import { redactText } from "../../redact/text";
import { flatClosest } from "../dom";
import { Naming } from "./names";
import { NEARBY_CHARACTERS, neighboursOf } from "./neighbours";
import { semanticRole } from "./roles";
import { shownText, squeeze } from "./text";

const MAX_NAME = 300;
/** Redaction reads this far past a cut, so that it sees a secret that the cut would split. */
const LOOK_AHEAD = 4000;

function cut(text: string, limit: number): string {
  return (text.length > limit ? `${text.slice(0, limit - 1)}…` : text).toWellFormed();
}

/** An agent may have filled a field, to hide the next from the owner. So only a word of a recovery phrase counts. */
function linesOf(parts: (Text | Element)[]): string {
  const wordIn = (field: Element) => /^\p{Ll}{3,9}$/u.exec(fieldValue(field))?.[0] ?? "";
  const lines = parts.map((part) => (part instanceof Text ? squeeze(part.data) : wordIn(part)));
  return lines.filter(Boolean).join("\n");
}

/** Redacts the text of `element` where it stands, since what names a secret may be outside it. */
function redactInPlace(element: Element, text: string): string {
  if (text === "") return "";
  const { before, after } = neighboursOf(element);
  const lead = linesOf(before).slice(-2 * NEARBY_CHARACTERS);
  const tail = linesOf(after).slice(0, NEARBY_CHARACTERS);
  const lines = redactText(`${lead}\n${text}\n${tail}`).split("\n");
  return lines.slice(lead.split("\n").length, -tail.split("\n").length).join("\n");
}

/** Redacts what a field holds. */
export function redactValue(field: Element, value: string): string {
  enterAround(field);
  return markOf(field) ?? redactInPlace(field, value);
}

export function roleOf(element: Element): string {
  return semanticRole(element) || "generic";
}

export function nameOf(element: Element): string {
  enterAround(element);
  const { name, fromContent } = new Naming(element, semanticRole(element));
  return cut(fromContent ? redactInPlace(element, name) : redactText(name), MAX_NAME);
}

export function isDisabled(element: Element): boolean {
  return element.matches(":disabled") || flatClosest(element, "[aria-disabled=true],[inert],button:disabled") !== null;
}

/** The text shown inside `element`, a line for each block, in at most `limit` characters. */
export function visibleText(element: Element, limit: number): string {
  return cut(redactInPlace(element, shownText(element, limit + LOOK_AHEAD)), limit);
}
