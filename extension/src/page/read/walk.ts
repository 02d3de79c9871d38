// One pass over the flat tree. Blocks in which nothing changed are copied from the pass before.
import { enter, hasSecretText, textOf } from "../../redact/cells";
import { shadowRootOf, soleText } from "../dom";
import { usableWhileHidden } from "./controls";
import { type Dirty, namedAfter, shown, upgraded, watch } from "./dirty";
import { type Entry, EntryList, OPEN } from "./entries";
import { ARIA, ARIA_HIDDEN, hintsOf, INERT, ROLE } from "./hints";
import { type Item, isClickable, isInert, markCell, openControl, openPart, type Row } from "./items";
import { impliedRole, isControl, isRow, semanticRole } from "./roles";
import { recordOf } from "./rows";
import { type Tag, tagOf } from "./tags";
import { hiddenText, MAX_DEPTH, runsOn } from "./text";

export const MAX_NODES = 1_000_000;
/** Among more siblings than this, a block is not checked for having been hidden by a change next to it. */
const CHECKED_SIBLINGS = 200;

/** An element that starts its own lines, and its entries. `offset` counts from the start of the region around it. */
export interface Region extends Row {
  offset: number;
  length: number;
  children: Region[];
}

export interface Walked {
  entries: Entry[];
  root: Region;
}

/** What an element's content inherits from it. */
interface Scope {
  region: Region;
  start: number;
  /** The regions inside that may be copied, and where the region around them began. */
  earlier: { regions: Map<Element, Region>; start: number } | undefined;
  block: CSSStyleDeclaration | undefined;
  row: Row | undefined;
  pointer: boolean;
  visible: boolean;
  /** Inside a control whose name or value already gives this text. */
  named: boolean;
}

function earlierIn(region: Region, start: number): Scope["earlier"] {
  const regions = new Map<Element, Region>();
  for (const child of region.children) regions.set(child.element, child);
  return { regions, start };
}

export class Walk implements Walked {
  readonly list = new EntryList();
  readonly entries = this.list.entries;
  readonly root: Region = { element: document.documentElement, offset: 0, length: 0, children: [] };
  /** The limits that were reached. */
  readonly cuts = new Set<"nodes" | "depth" | "text">();
  private nodes = 0;
  private depth = 0;

  constructor(
    private readonly urls: boolean,
    private before?: Walked & Dirty,
  ) {
    const { root: region } = this;
    const earlier = before && earlierIn(before.root, 0);
    const scope = { region, start: 0, earlier, block: undefined, row: undefined };
    if (region.element) this.element(region.element, { ...scope, pointer: false, visible: true, named: false });
    this.list.endLine();
    this.noteComments(document);
    if (this.list.full) this.cuts.add("text");
    this.before = undefined;
  }

  private node(node: Node, scope: Scope): void {
    const type = node.nodeType;
    if (type === 1) this.element(node as Element, scope);
    else if (type === 8 && !this.before) return;
    else if (type !== 3 || !scope.visible) this.list.addUnseen(node.nodeValue ?? "");
    else if (!scope.named) this.list.run += textOf(node as Text);
  }

  /** A whole walk skips over text nodes where it can, and so finds comments apart. */
  private noteComments(root: Node): void {
    if (this.before) return;
    const comments = document.createTreeWalker(root, NodeFilter.SHOW_COMMENT);
    while (comments.nextNode()) this.list.addUnseen(comments.currentNode.nodeValue ?? "");
  }

  private goOn(): boolean {
    if (++this.nodes > MAX_NODES) this.cuts.add("nodes");
    return this.nodes <= MAX_NODES && !this.list.full;
  }

  private children(element: Element, tag: Tag, scope: Scope): void {
    if (this.depth >= MAX_DEPTH) {
      this.cuts.add("depth");
      return;
    }
    this.depth++;
    const root = shadowRootOf(element, tag);
    if (tag.custom && !root) watch(element, upgraded);
    const assigned = tag.name === "slot" ? (element as HTMLSlotElement).assignedNodes?.() : undefined;
    if (root) this.noteComments(root);
    const byNode = this.before || !scope.visible || tag.name === "details" || hasSecretText(element);
    const text = byNode ? undefined : soleText(element, tag, root);
    if (text !== undefined) {
      if (text !== "" && this.goOn() && !scope.named) this.list.run += text;
    } else if (assigned?.length) {
      for (const node of assigned) if (this.goOn()) this.node(node, scope);
    } else {
      const folded = tag.name === "details" && !element.hasAttribute("open");
      for (let node = (root ?? element).firstChild; node && this.goOn(); node = node.nextSibling) {
        if (folded && node.nodeName !== "SUMMARY") this.list.addUnseen(hiddenText(node));
        else this.node(node, scope);
      }
    }
    this.depth--;
  }

  private copy(element: Element, scope: Scope): boolean {
    const { before, entries } = this;
    const { earlier } = scope;
    const region = earlier?.regions.get(element);
    if (!before || !earlier || !region || before.touched.has(element)) return false;
    if (earlier.regions.size <= CHECKED_SIBLINGS && !shown(element)) return false;
    this.list.endLine(scope.block);
    const from = earlier.start + region.offset;
    region.offset = entries.length - scope.start;
    for (let at = from; at < from + region.length; at++) entries.push(before.entries[at] as Entry);
    scope.region.children.push(region);
    return true;
  }

  private element(element: Element, outer: Scope): void {
    if (outer.earlier && this.copy(element, outer)) return;
    const { list } = this;
    const tag = tagOf(element);
    if (tag.unshown) {
      if (tag.name === "head") for (const meta of element.querySelectorAll("meta")) list.addUnseen(meta.content);
      return;
    }
    const style = getComputedStyle(element);
    const { display } = style;
    const hints = hintsOf(element, list);
    const role = hints & ROLE ? semanticRole(element, tag.name) : impliedRole(element, tag.name);
    const item = { element, tag, role, hints };
    const visible = style.visibility === "visible";
    const hidden = display === "none" || (display === "block" && style.contentVisibility === "hidden");
    if (hidden || (outer.visible && !visible)) {
      watch(element, shown);
      if (outer.visible) this.hiddenInput(item, outer);
    }
    enter(element, tag.name, hints & ROLE ? element.role : null);
    if (tag.name === "label" && visible && !hidden) this.labelledInput(element, outer);
    if (hidden) list.addUnseen(hiddenText(element));
    else if (tag.name === "br") list.endLine(outer.block);
    else if (tag.quote) {
      list.quote(1);
      this.rendered(item, style, display, visible, outer);
      list.quote(-1);
    } else this.rendered(item, style, display, visible, outer);
  }

  private hiddenInput(item: Item, scope: Scope): void {
    if (item.tag.name !== "input" || !usableWhileHidden(item.element)) return;
    this.list.endLine(scope.block);
    openControl(this.list, item, scope.row, false);
    this.list.close(1);
  }

  /** An input that is hidden along with what is around it is listed at its label. */
  private labelledInput(label: Element, scope: Scope): void {
    const input = (label as HTMLLabelElement).control;
    if (!input?.parentElement || shown(input.parentElement) || shown(input)) return;
    if (getComputedStyle(input.parentElement).display === "contents") return;
    namedAfter(label, [input]);
    this.hiddenInput({ element: input, tag: tagOf(input), role: semanticRole(input), hints: ARIA }, scope);
  }

  private rendered(item: Item, style: CSSStyleDeclaration, display: string, visible: boolean, outer: Scope): void {
    const { list } = this;
    const { element, tag, hints } = item;
    if (tag.name === "svg" && !item.role) item.role = "img";
    const control = (item.role !== "" && isControl(item.role)) || tag.name === "select";
    const pointer = control || outer.pointer || style.cursor === "pointer";
    const startsPointer = pointer && !outer.pointer;
    const maybe = startsPointer || hints !== 0 || tag.name === "label";
    const acts = control || (maybe && isClickable(item, startsPointer, outer.row !== undefined));
    const inert = (hints & (INERT | ARIA_HIDDEN)) !== 0 && isInert(item);
    const inline = runsOn(display) || display.startsWith("inline");
    const deep = outer.earlier !== undefined && this.before?.deep.has(element);
    const plain = !acts && !inert && item.role === "" && !tag.frame && !tag.embed;

    if (inline && plain) {
      const same = visible === outer.visible && pointer === outer.pointer && !deep;
      const gap = runsOn(display) ? "" : " ";
      list.run += gap;
      this.children(element, tag, same ? outer : { ...outer, visible, pointer, earlier: undefined });
      list.run += gap;
      return;
    }

    list.endLine(outer.block);
    const start = this.entries.length;
    const region: Region = { element, offset: start - outer.start, length: 0, children: [] };
    const scope: Scope = {
      region,
      start,
      earlier: deep || acts || !outer.earlier ? undefined : this.earlierOf(region, outer),
      block: inline ? outer.block : style,
      row: isRow(item.role) ? region : outer.row,
      pointer,
      visible,
      named: outer.named,
    };
    const overflow = inline || acts || display.startsWith("table") ? "visible" : style.overflow;
    if (plain && overflow === "visible") {
      this.children(element, tag, scope);
      list.endLine(style);
    } else {
      if (inert) list.add(`${OPEN}inert,,`);
      this.listed(item, acts, overflow, scope);
      if (inert) list.close(1);
    }
    region.length = this.entries.length - start;
    if (region.length > 0) outer.region.children.push(region);
  }

  /** What may be copied inside a region that is walked again. A row with another record needs new refs throughout. */
  private earlierOf(region: Region, { earlier }: Scope): Scope["earlier"] {
    const before = earlier?.regions.get(region.element);
    if (!earlier || !before) return undefined;
    if (before.record !== undefined) region.record = recordOf(region.element);
    return before.record === region.record ? earlierIn(before, earlier.start + before.offset) : undefined;
  }

  private listed(item: Item, acts: boolean, overflow: string, scope: Scope): void {
    const { list } = this;
    const { element, tag, role } = item;
    let opened = 0;
    let content = role === "img" && !element.querySelector("text,a,foreignObject") ? "nothing" : "all";
    if (!scope.named) markCell(list, item);
    if (scope.visible && acts) {
      const left = openControl(list, item, scope.row, this.urls);
      if (content === "all") content = left;
      scope.named ||= content === "controls";
      opened = role === "row" ? 1 + openPart(list, item, "visible", false) : 1;
    } else if (scope.visible) opened = openPart(list, item, overflow, scope.named);
    else if (acts && !element.firstElementChild) content = "nothing";
    if (content !== "nothing" && !tag.frame && !tag.embed) this.children(element, tag, scope);
    list.endLine(scope.block);
    list.close(opened);
  }
}
