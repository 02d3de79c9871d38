// Finds the rows of a list that is made of plain elements. Such a list shows itself by controls that have one name
// and stand in the same place of sibling elements, and those are the controls that a name does not identify.
import { FIELDS } from "./roles";

/** How far above its controls a row may begin. */
const MAX_DEPTH = 12;

const rows = new WeakSet<Element>();
let anyRows = false;

export interface Control {
  element: Element;
  meaning: { role: string; name: string };
}

function parentOf(element: Element): Element | null {
  return element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;
}

export function isPlainRow(element: Element): boolean {
  return rows.has(element);
}

export function plainRowOf(element: Element): Element | null {
  let at: Element | null = anyRows ? element : null;
  for (let depth = 0; at && depth < MAX_DEPTH; depth++, at = parentOf(at)) if (rows.has(at)) return at;
  return null;
}

/** The siblings that hold two elements in the same way, if there are such. */
function siblingsAround(first: Element, second: Element): Element[] {
  let [a, b]: (Element | null)[] = [first, second];
  for (let depth = 0; a && b && a !== b && a.localName === b.localName && depth < MAX_DEPTH; depth++) {
    if (a.parentNode === b.parentNode) return depth > 0 ? [a, b] : [];
    [a, b] = [parentOf(a), parentOf(b)];
  }
  return [];
}

/** Two links to one place mean the same. */
function leadAlike(first: Element, second: Element): boolean {
  const href = first.getAttribute("href");
  return !!href && href === second.getAttribute("href") && !/^(?:#!?$|javascript:)/.test(href);
}

/** Marks the rows that `controls` give away and that `holdsRecord` accepts, and returns those that are new. */
export function markRows(controls: Control[], holdsRecord: (row: Element) => boolean): Set<Element> {
  const fresh = new Set<Element>();
  const latest = new Map<string, Element>();
  for (const { element, meaning } of controls) {
    const { role, name } = meaning;
    // The billing and the delivery address have fields of one name, and are no list.
    if (FIELDS.has(role)) continue;
    const twin = latest.get(`${role} ${name}`);
    latest.set(`${role} ${name}`, element);
    if (!twin || leadAlike(twin, element)) continue;
    for (const row of siblingsAround(twin, element)) if (!rows.has(row) && holdsRecord(row)) fresh.add(row);
  }
  for (const row of fresh) rows.add(row);
  anyRows ||= fresh.size > 0;
  return fresh;
}
