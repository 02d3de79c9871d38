// The shape of HTML tables and ARIA grids: which cells a row has, and which header stands over each.

export const CELLS = "td,th,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]";
export const ROWS = "tr,[role=row]";
const TABLES = "table,[role=table],[role=grid],[role=treegrid]";
/** Headers are looked for in this many rows at the top. */
const HEADER_ROWS = 4;
const MAX_SPAN = 1000;

/** A cell and the columns that it covers. */
export interface Placed {
  cell: Element;
  start: number;
  span: number;
}

export interface Head {
  rows: Element[];
  /** No row is marked as a header, so the first is taken for one. */
  guessed: boolean;
}

export function tableOf(row: Element): Element | null {
  return row.closest(TABLES) ?? row.parentElement;
}

export function rowsOf(table: Element): Iterable<Element> {
  return table instanceof HTMLTableElement ? table.rows : table.querySelectorAll(ROWS);
}

export function cellsOf(row: Element): Element[] {
  const cells: Element[] = [];
  for (let cell = row.firstElementChild; cell; cell = cell.nextElementSibling) {
    if (cell.localName === "td" || cell.matches(CELLS)) cells.push(cell);
    else cells.push(...cellsOf(cell));
  }
  return cells;
}

export function isHeader(cell: Element): boolean {
  return cell.localName === "th" || !!cell.getAttribute("role")?.endsWith("header");
}

export function holdsField(cell: Element): boolean {
  return cell.querySelector("input:not([type=checkbox]),textarea,select") !== null;
}

function spanOf(cell: Element, name: "colspan" | "rowspan"): number {
  const span = Number(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`));
  return span > 1 ? Math.min(span, MAX_SPAN) : 1;
}

/** Places the cells of consecutive rows. A cell that spans rows pushes those below it aside. */
export function place(rows: Iterable<Element>): Map<Element, Placed[]> {
  const placed = new Map<Element, Placed[]>();
  const takenUntil: number[] = [];
  for (const row of rows) {
    let next = 0;
    const cells = cellsOf(row).map((cell) => {
      while ((takenUntil[next] ?? 0) > placed.size) next++;
      // A grid that draws only the columns in view numbers them.
      const start = Number(cell.ariaColIndex) >= 1 ? Math.min(Number(cell.ariaColIndex), MAX_SPAN) - 1 : next;
      const span = spanOf(cell, "colspan");
      for (next = start; next < start + span; next++) takenUntil[next] = placed.size + spanOf(cell, "rowspan");
      return { cell, start, span };
    });
    placed.set(row, cells);
  }
  return placed;
}

function isHeaderRow(row: Element): boolean {
  if (row.parentElement?.localName === "thead") return true;
  const cells = cellsOf(row);
  const isCorner = (cell: Element) =>
    !cell.textContent.trim() && !holdsField(cell) && (cell === cells[0] || cells.length > 2);
  return cells.some(isHeader) && cells.every((cell) => isHeader(cell) || isCorner(cell));
}

function topRows(table: Element): Element[] {
  const rows: Element[] = [];
  for (const row of rowsOf(table)) if (rows.push(row) === HEADER_ROWS) break;
  return rows;
}

/** A header that stays in view while the body scrolls is often a table of its own, just before the body's. */
function detachedHeader(table: Element): Element[] {
  let at: Element | null = table;
  for (let depth = 0; at && !at.previousElementSibling && depth < 4; depth++) at = at.parentElement;
  const previous = at?.previousElementSibling;
  const other = previous?.matches(TABLES) ? previous : previous?.querySelector(TABLES);
  const rows = other ? topRows(other) : [];
  return rows.every(isHeaderRow) ? rows : [];
}

export function headOf(table: Element): Head {
  const top = topRows(table);
  const own = top.filter(isHeaderRow);
  const rows = own.length > 0 ? own : detachedHeader(table);
  return rows.length > 0 ? { rows, guessed: false } : { rows: top.slice(0, 1), guessed: true };
}

/** The cell over the one that `element` is in. */
export function cellAbove(element: Element): Element | undefined {
  const cell = element.closest(CELLS);
  const row = cell?.closest(ROWS);
  const above = row?.previousElementSibling ?? row?.parentElement?.previousElementSibling?.lastElementChild;
  if (!row || !above?.matches(ROWS)) return undefined;
  const placed = place([above, row]);
  const column = placed.get(row)?.find((at) => at.cell === cell)?.start ?? -1;
  return placed.get(above)?.find(({ start, span }) => start <= column && column < start + span)?.cell;
}
