// The text near a control: which lines its prompt shows, and what in them may change while the owner decides.
import { flatParent } from "../dom";
import { visibleText } from "../read/describe";
import { withoutClocks } from "../read/rows";

const LINES = 2;
const LINE_LENGTH = 150;
const READ_CHARACTERS = 1500;
const MOST_NEIGHBOURS = 20;
const BUTTONS = "button,[role=button]";

/** Words after which a number is an amount, or says which record is meant. */
const BEFORE_AMOUNT =
  "amount|total|sum|price|quantity|qty|pay|transfer|send|buy|sell|delete|remove|" +
  "account|invoice|order|ticket|issue|room|number|no|id|to";
const AFTER_AMOUNT = "items?|files?|records?|rows?|recipients?|points?|credits?|shares?|units?|selected";
const NUMBER = new RegExp(
  `((?:#|\\b(?:${BEFORE_AMOUNT})\\b)[\\s:.]{0,3})?(?<![\\p{L}\\d@_/-])(\\d+(?:[.,]\\d+)*)(?![\\p{L}\\d@_/-])( (?:${AFTER_AMOUNT})\\b)?`,
  "giu",
);
/** A long number names an account or a phone, and one with two decimals is money. */
const NO_COUNT = /\d{6}|[.,]\d\d$/;
const NAMES_RECIPIENT = /\S@\S|(?:^|\s)@\w|\b(?:to|cc|bcc|recipients?|payee|beneficiary)\b/i;

/** Takes out clocks, and the numbers that only count something. */
export function withoutCounters(text: string): string {
  return withoutClocks(text).replace(NUMBER, (whole, before, number, after) =>
    before || after || NO_COUNT.test(number) ? whole : "",
  );
}

function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

/** The lines of `element`, less the names of `control` and of other buttons. */
function proseOf(element: Element, control: Element): string[] {
  if (element.matches(BUTTONS)) return [];
  let text = visibleText(element, READ_CHARACTERS);
  const buttons = new Set([...element.querySelectorAll(BUTTONS)].slice(0, MOST_NEIGHBOURS));
  if (element.contains(control)) buttons.add(control);
  for (const button of buttons) {
    const name = visibleText(button, LINE_LENGTH);
    const at = text.lastIndexOf(name);
    if (at >= 0) text = text.slice(0, at) + text.slice(at + name.length);
  }
  return linesOf(text);
}

/** The lines of the nearest siblings on one side, in the page's order. */
function besides(element: Element, side: "previousElementSibling" | "nextElementSibling"): string[] {
  const lines: string[] = [];
  let sibling = element[side];
  for (let count = 0; sibling && count < MOST_NEIGHBOURS && lines.length < LINES; count++) {
    const more = sibling.checkVisibility() ? proseOf(sibling, element) : [];
    if (side === "nextElementSibling") lines.push(...more);
    else lines.unshift(...more);
    sibling = sibling[side];
  }
  return side === "nextElementSibling" ? lines.slice(0, LINES) : lines.slice(-LINES);
}

/** The line or two that a person reads with the control, from within `scope`. */
export function linesNextTo(control: Element, scope: Element): string[] {
  for (let inner = control, outer = flatParent(inner); outer && inner !== scope; outer = flatParent(outer)) {
    const all = proseOf(outer, control);
    if (all.length > LINES) {
      const sides = [besides(inner, "previousElementSibling"), besides(inner, "nextElementSibling")];
      return sides.find((lines) => lines.length > 0) ?? all.slice(0, LINES);
    }
    if (all.length > 0) return all;
    inner = outer;
  }
  return [];
}

export function shortened(lines: string[]): string {
  const cut = (line: string) => (line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line);
  return lines.map(cut).join(" · ").toWellFormed();
}

/** What says who or how much, further from the control: headings, and lines with a recipient or a number that is no counter. */
export function recipientsAndAmounts(scope: Element, text: string): string[] {
  const headings = [...scope.querySelectorAll("h1,h2,h3,h4,[role=heading]")].slice(0, MOST_NEIGHBOURS);
  const lines = linesOf(withoutCounters(text));
  return [
    ...headings.map((heading) => withoutCounters(visibleText(heading, LINE_LENGTH))),
    // A label may stand on the line above its value.
    ...lines.filter((line, at) => /\d/.test(line) || NAMES_RECIPIENT.test(line) || isRecipientLabel(lines[at - 1])),
  ];
}

function isRecipientLabel(line = ""): boolean {
  return line.length < 20 && NAMES_RECIPIENT.test(line);
}
