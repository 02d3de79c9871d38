// Secrets that only a table's header or a definition's term names. A reader of the page calls `enter` on its way down,
// and then takes text through `textOf`. What is found holds until the current task ends.
import { flatChildren } from "../page/dom";
import { type Header, headerOf } from "./headers";
import { cellsOf, headOf, holdsField, isHeader, type Placed, place, ROWS, rowsOf, tableOf } from "./tables";
import { isHardToGuess, isInterfaceText, isNoValue } from "./values";

/** A cell with more nodes than this holds a part of the page, and not a value. */
const MAX_NODES = 200;
/** How far inside its row an element may be. */
const MAX_DEPTH = 12;
const NOT_TEXT =
  "script,style,select,svg,table,input:is([type=checkbox],[type=radio],[type=hidden],[type=submit],[type=button])";
const ACTS = "a[href],button,[role=button],[role=link]";

interface Column {
  name: string;
  header: Header | undefined;
  sure: boolean;
}

interface Table {
  element: Element;
  headRows: Element[];
  columns: Column[];
  hasSecrets: boolean;
  /** Every row's cells, if some span rows. */
  placed?: Map<Element, Placed[]> | null;
}

/** A text node, or a field with its value. */
interface Piece {
  node: Node;
  text: string;
  inControl: boolean;
}

class Findings {
  readonly tables = new Map<Node | null, Table>();
  /** For each row or definition that was read, the kinds of its secret values. */
  readonly rows = new Map<Element, Map<string, string> | undefined>();
  /** What stands in for each secret text node or field. */
  readonly marks = new Map<Node, string>();
  readonly holders = new Set<Node | null>();
}

let current: Findings | undefined;

function findings(): Findings {
  if (!current) queueMicrotask(() => (current = undefined));
  current ??= new Findings();
  return current;
}

const tidy = (text: string) => text.replace(/\s+/g, " ").trim();

function piecesOf(cell: Element): Piece[] {
  const pieces: Piece[] = [];
  let nodes = 0;
  const add = (node: Node, inControl: boolean): void => {
    if (++nodes > MAX_NODES) return;
    if (node instanceof Text) pieces.push({ node, text: node.data, inControl });
    if (!(node instanceof Element) || node.matches(NOT_TEXT)) return;
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement)
      pieces.push({ node, text: node.value, inControl });
    else for (const child of flatChildren(node)) add(child, inControl || node.matches(ACTS));
  };
  add(cell, false);
  return nodes > MAX_NODES ? [] : pieces;
}

function tableAround(row: Element): Table | undefined {
  const { tables } = findings();
  let table = tables.get(row.parentNode);
  if (table) return table;
  const element = tableOf(row);
  if (!element) return undefined;
  table = tables.get(element) ?? readTable(element);
  tables.set(element, table).set(row.parentNode, table);
  return table;
}

/** Whether a table's first row is a line of a form or of a list of settings, and so heads no columns. */
function isLabelAndValue(row: Placed[], names: string[]): boolean {
  const [first = "", second = ""] = names;
  if (first.endsWith(":") || row.some(({ cell }) => isHeader(cell) || holdsField(cell))) return true;
  return !!headerOf(first) && (row.length <= 2 || !/^\p{Lu}[\p{L} -]+$/u.test(second));
}

function readTable(element: Element): Table {
  const { rows, guessed } = headOf(element);
  const placed = [...place(rows).values()].flat();
  const texts = placed.map(({ cell }) =>
    piecesOf(cell).flatMap(({ node, text }) => (node instanceof Text && tidy(text)) || []),
  );
  const names = texts.map((pieces) => pieces.join(" "));
  const all = names.join(" ");
  const columns: Column[] = [];
  for (const [at, { start, span }] of guessed && isLabelAndValue(placed, names) ? [] : placed.entries()) {
    const name = names[at] ?? "";
    // A header may go on with the name of its sort button.
    const header =
      headerOf(name, all) ?? (/sort|arrow|filter|menu/i.test(name) ? headerOf(texts[at]?.[0] ?? "", all) : undefined);
    const sure = !guessed && span === 1;
    for (let column = start; name && column < start + span; column++)
      if (header || !columns[column]?.header) columns[column] = { name, header, sure };
  }
  return { element, headRows: rows, columns, hasSecrets: columns.some(({ header }) => header) };
}

function placedIn(table: Table, row: Element): Placed[] {
  if (table.headRows.includes(row)) return [];
  if (table.placed === undefined)
    table.placed = table.element.querySelector("[rowspan],[aria-rowspan]") && place(rowsOf(table.element));
  return (table.placed ?? place([row])).get(row) ?? [];
}

/** The name of the column that `field` stands in, if that is a column of secrets. */
export function secretColumnOf(field: Element): string {
  const row = field.closest(ROWS);
  const table = row && tableAround(row);
  if (!table?.hasSecrets) return "";
  const own = placedIn(table, row as Element).find(({ cell }) => cell.contains(field));
  const column = own?.span === 1 ? table.columns[own.start] : undefined;
  return column?.header ? column.name : "";
}

function judge(row: Element, cell: Element, header: Header, sure: boolean): void {
  const { rows, marks, holders } = findings();
  const isValue = (text: string) => !isNoValue(text) && header.fits(text, sure);
  const all = piecesOf(cell);
  // A button's or link's text is a value only if no one would call a control that.
  const pieces = all.filter(({ text, inControl }) =>
    inControl
      ? isHardToGuess(tidy(text), 6) || /^\d+$/.test(tidy(text))
      : !isInterfaceText(tidy(text)) && !headerOf(tidy(text)),
  );
  const whole = isValue(tidy(pieces.map(({ text }) => text).join("")));
  const isSecret = ({ text }: Piece) =>
    whole ? tidy(text) !== "" : isValue(tidy(text)) && (sure || isHardToGuess(tidy(text), 8));
  for (const [at, { node, text }] of pieces.filter(isSecret).entries()) {
    const continues = whole && at > 0 && node instanceof Text;
    marks.set(node, continues ? "" : text.replace(/\S(?:.*\S)?/s, `[redacted ${header.kind}]`));
    holders.add(node.parentNode);
    rows.set(row, (rows.get(row) ?? new Map()).set(tidy(text), header.kind));
  }
}

function readRow(row: Element): void {
  const table = tableAround(row);
  for (const { cell, start, span } of table?.hasSecrets ? placedIn(table, row) : []) {
    const column = table?.columns[start];
    if (column?.header && !isHeader(cell)) judge(row, cell, column.header, column.sure && span === 1);
  }
  if (table?.hasSecrets && table.headRows.includes(row)) return;
  // A header cell names each cell up to the next header. A plain label names only the one beside it.
  let header: Header | undefined;
  let byHeader = false;
  let inPairs = false;
  for (const [at, cell] of cellsOf(row).entries()) {
    const heads = isHeader(cell);
    if (heads || at === 0 || (inPairs && at % 2 === 0)) {
      const label = cell.textContent.trim();
      [header, byHeader, inPairs] = [headerOf(label), heads, !heads && label.endsWith(":")];
    } else if (header) {
      judge(row, cell, header, false);
      if (!byHeader) header = undefined;
    }
  }
}

function readDefinition(definition: Element): void {
  let term = definition.previousElementSibling;
  for (let steps = 0; term?.localName === "dd" && steps < 8; steps++) term = term.previousElementSibling;
  const header = term?.matches("dt,[role=term]") && headerOf(term.textContent.trim());
  if (header) judge(definition, definition, header, false);
}

/** Finds the secrets in `element`, if it is a row or a definition. */
export function enter(element: Element, tag = element.localName, role = element.getAttribute("role")): void {
  const read = tag === "tr" || role === "row" ? readRow : (tag === "dd" || role === "definition") && readDefinition;
  if (!read || findings().rows.has(element)) return;
  findings().rows.set(element, undefined);
  read(element);
}

function ancestorsOf(node: Node): Element[] {
  const ancestors: Element[] = [];
  for (let at: Node | undefined = node; at && ancestors.length < MAX_DEPTH; ) {
    if (at instanceof Element) ancestors.push(at);
    at = (at as Element).assignedSlot ?? at.parentNode ?? (at as ShadowRoot).host;
  }
  return ancestors;
}

/** Like `enter`, for a reader that starts at `node`, which may be inside a row. */
export function enterAround(node: Node): void {
  for (const ancestor of ancestorsOf(node)) enter(ancestor);
}

/** What is shown instead of a text node or a field's value, if that is secret. */
export function markOf(node: Node): string | undefined {
  return current?.marks.size ? current.marks.get(node) : undefined;
}

export function textOf(node: Text): string {
  return markOf(node) ?? node.data;
}

export function hasSecretText(element: Element): boolean {
  return !!current?.holders.size && current.holders.has(element);
}

/** Takes the secrets of an element's own row out of a name such as "Copy k8Jd72hsPq01". */
export function withoutRowSecrets(element: Element, name: string): string {
  if (!name || !current?.marks.size) return name;
  let safe = name;
  for (const ancestor of ancestorsOf(element)) {
    for (const [value, kind] of current.rows.get(ancestor) ?? [])
      if (value.length >= 3) safe = safe.replaceAll(value, `[redacted ${kind}]`);
  }
  return safe;
}
