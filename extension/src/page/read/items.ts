// Which entries an element gets, besides those of its content.
import { detailsOf, scrollState } from "./controls";
import { namedAfter, scrolled, watch } from "./dirty";
import { CELL, type EntryList, OPEN } from "./entries";
import { ARIA, ARIA_HIDDEN, HANDLER, INERT, TAB_STOP } from "./hints";
import { plainRowOf } from "./lists";
import { Naming } from "./names";
import { numberOf } from "./refs";
import { CELLS, GROUPS, isRow } from "./roles";
import { recordOf } from "./rows";
import type { Tag } from "./tags";
import { holdsValue, statesOf } from "./values";

/** A longer name is cut when it is shown, so the control's content is listed as well. */
const WHOLE_NAME = 300;
/** Groups that are too small to be read by themselves, and so get no ref. */
const MINOR_GROUPS = new Set(["alert", "article", "group", "status", "tooltip"]);

/** An element as the walk has found it. */
export interface Item {
  element: Element;
  tag: Tag;
  role: string;
  hints: number;
}

export interface Row {
  element: Element;
  record?: string;
}

/** The frames, dialogs and scroll areas that any walk has met. */
export const notable = new Set<Element>();

/** Whether an element with no control's role is still meant to be clicked. */
export function isClickable({ element, tag, role, hints }: Item, startsPointer: boolean, inRow: boolean): boolean {
  // A label with no control is how lists commonly mark the text that a double click edits.
  if (tag.name === "label")
    return !(element as HTMLLabelElement).control && (inRow || startsPointer || !!(hints & HANDLER));
  if (!startsPointer && !(hints & (HANDLER | TAB_STOP))) return false;
  if (tag.name === "body" || tag.name === "html" || GROUPS.has(role) || tag.frame) return false;
  const text = element.textContent.trim();
  if (!startsPointer && !(hints & HANDLER)) return role === "" && text.length < 100;
  const only = element.childElementCount === 1 ? element.firstElementChild : null;
  return !(only?.matches("a[href],button") && only.textContent.trim() === text);
}

/** Whether the element is out of use, as the page behind a dialog is. */
export function isInert({ element, hints }: Item): boolean {
  if (hints & INERT) return true;
  if (!(hints & ARIA_HIDDEN) || !element.querySelector("a[href],button,input,select,textarea")) return false;
  const dialogs = document.querySelectorAll("[role=dialog],[role=alertdialog]");
  return Array.from(dialogs).some((dialog) => !element.contains(dialog) && dialog.checkVisibility());
}

/** Opens a control's entry. It returns how much of the content is left to list. */
export function openControl(list: EntryList, item: Item, row: Row | undefined, urls: boolean) {
  const { element, tag, role, hints } = item;
  const { name, fromContent, rich, sources } = new Naming(element, role, tag);
  if (sources) namedAfter(element, sources);
  if (row) row.record ??= recordOf(row.element);
  const ref = numberOf(element, { role, name, record: row?.record ?? recordOf(plainRowOf(element)) }, !row);
  const details = detailsOf(element, tag.name, role, urls);
  const shownRole = role === "" || role === "heading" || isRow(role) || CELLS.has(role) ? "clickable" : role;
  const allStates = statesOf(element, tag.name, (hints & ARIA) !== 0) + details.states;
  list.add(`${OPEN}${shownRole},${ref},${allStates}`, name + details.text);
  if (holdsValue(element, role)) return role === "combobox" && tag.name !== "select" ? "controls" : "nothing";
  if (!fromContent || name.length > WHOLE_NAME || role === "row") return "all";
  return rich ? "controls" : "nothing";
}

/** Opens the entries of anything that is not a control, and returns their number. */
export function openPart(list: EntryList, item: Item, overflow: string, named: boolean): number {
  const { element, tag, role, hints } = item;
  const scroll = overflow === "visible" ? "" : scrollState(element, overflow);
  if (scroll) watch(element, scrolled);
  if (scroll || tag.frame || role === "dialog" || role === "alertdialog") notable.add(element);
  if (tag.frame || tag.embed || GROUPS.has(role)) {
    const { name } = new Naming(element, "group", tag);
    const ref = scroll || !MINOR_GROUPS.has(role) ? numberOf(element) : "";
    const word = tag.frame ? "iframe" : GROUPS.has(role) ? role : tag.name;
    const modal = hints & ARIA && element.ariaModal === "true" ? " modal" : "";
    list.add(`${OPEN}${word},${ref},${scroll && ` scrolled${scroll}`}${modal}`, name);
    return 1;
  }
  if (scroll) list.add(`${OPEN}scrollable,${numberOf(element)},${scroll}`);
  const opened = scroll ? 1 : 0;
  if (named) return opened;
  if (role === "heading") list.add(`${OPEN}h${headingLevel(item)},,`);
  else if (isRow(role)) list.add(`${OPEN}${role},,`);
  else if (role === "progressbar" || role === "meter" || role === "img") {
    list.add(
      `${OPEN}${role},,`,
      new Naming(element, "group", tag).name + detailsOf(element, tag.name, role, false).text,
    );
  } else return opened;
  return opened + 1;
}

export function markCell(list: EntryList, { element, role }: Item): void {
  if (!CELLS.has(role)) return;
  // A cell that spans columns is followed by empty ones, so that those after it stay under their headers.
  list.add(CELL.repeat(Math.min((element as HTMLTableCellElement).colSpan || 1, 50)));
}

function headingLevel({ element, tag }: Item): number {
  const level = Number(element.ariaLevel ?? tag.name[1]);
  return Number.isInteger(level) && level >= 1 && level <= 6 ? level : 2;
}
