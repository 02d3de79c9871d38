// Keeps the list of a document's nodes that show a secret. After the first scan it reads only what changes.
import { enter, enterAround, markOf } from "../../redact/cells";
import { hiddenKind } from "../../redact/fields";
import { pageValues } from "../../redact/known";
import { shadowRootOf } from "../dom";
import { CONTROLS, NOT_SHOWN, neighboursOf } from "../read/neighbours";
import { depictsSecret, drawnText, isDrawing } from "./drawings";
import { generatedText, PSEUDOS, type Pseudo } from "./generated";
import { likelyGenerators } from "./generators";
import { findInPassage, type Part, type Stretch } from "./passage";

const EMBEDS = new Set(["iframe", "frame", "embed", "object", "fencedframe"]);
const CAN_HOST = /^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const NAMING_ATTRIBUTE = /^(?:type|name|id|autocomplete|aria-label|placeholder|contenteditable|alt|src)$/;
/** Another attribute, or the pointer, may change the generated text of this many elements inside. */
const RESTYLED_ELEMENTS = 50;
/** With more changes than this in one frame, a whole scan is cheaper. */
const MAX_CHANGES = 40;
/** A whole scan also drops what is no longer secret. It may take this share of the time. */
const RESCAN_SHARE = 0.02;
const MIN_RESCAN_MS = 1000;

export class Marks {
  readonly secrets = new Map<Text | Element, Stretch[]>();
  /** Elements whose generated text holds a secret. */
  readonly generators = new Set<Element>();
  readonly embeds = new Set<Element>();
  readonly roots = new Set<Document | ShadowRoot>();
  /** A script can change a control's value, or attach a shadow root, without any notice. */
  private readonly values = new Map<Element, string>();
  private readonly generated = new Map<Element, string>();
  /** Drawings that are judged once they get a size, as when they have loaded. */
  private readonly sizeless = new Set<Element>();
  private readonly restyled = new Set<Element>();
  private readonly possibleHosts = new Map<Element, boolean>();
  private readonly changed = new Set<Node>();
  private readonly observer = new MutationObserver((records) => this.note(records));
  private knownVersion = -1;
  private rescanAt = 0;

  constructor(private readonly onRoot: (root: Document | ShadowRoot) => void) {}

  /** Makes the next update read the whole document. */
  forget(): void {
    this.knownVersion = -1;
  }

  /** Makes the next update look for text that a style sheet has generated in or around `element`. */
  restyle(element: Element): void {
    this.restyled.add(element);
  }

  stop(): void {
    this.observer.disconnect();
  }

  /** Brings the list up to date. With `tidy` it may take the time to read the whole document. */
  update(tidy: boolean): void {
    this.note(this.observer.takeRecords());
    for (const [control, value] of this.values)
      if ((control as HTMLInputElement).value !== value) this.changed.add(control);
    for (const [host, isLikelyHost] of this.possibleHosts) {
      // Asking for a closed root is slow, so it is kept for the likely hosts.
      if (isLikelyHost ? shadowRootOf(host) : host.shadowRoot) this.changed.add(host);
    }
    for (const drawing of this.sizeless) if (drawing.clientWidth > 0) this.changed.add(drawing);
    this.noteGenerated();
    const due = tidy && performance.now() > this.rescanAt;
    if (this.changed.size <= MAX_CHANGES && !due) for (const node of this.changed) this.scanAround(node);
    if (this.changed.size > MAX_CHANGES || due || this.knownVersion !== pageValues.version) this.scanAll();
    this.changed.clear();
  }

  private note(records: MutationRecord[]): void {
    for (const { type, target, attributeName, addedNodes, nextSibling } of records) {
      if (attributeName && !NAMING_ATTRIBUTE.test(attributeName)) this.restyle(target as Element);
      else if (type !== "childList") this.changed.add(target);
      else if (addedNodes.length > 0) for (const node of addedNodes) this.changed.add(node);
      else if (nextSibling instanceof Text) this.changed.add(nextSibling);
    }
  }

  private noteGenerated(): void {
    for (const element of [...this.restyled].slice(0, MAX_CHANGES)) {
      const inside = document.createNodeIterator(element, NodeFilter.SHOW_ELEMENT);
      for (let count = 0, at = inside.nextNode(); at && count < RESTYLED_ELEMENTS; count++, at = inside.nextNode()) {
        const text = PSEUDOS.map((pseudo) => generatedText(at as Element, pseudo)).join("");
        if (text !== (this.generated.get(at as Element) ?? "")) this.changed.add(at);
      }
    }
    this.restyled.clear();
  }

  private scanAll(): void {
    const started = performance.now();
    for (const list of [this.secrets, this.generators, this.embeds]) list.clear();
    for (const list of [this.values, this.generated, this.sizeless, this.possibleHosts]) list.clear();
    for (const root of this.roots) if (!root.isConnected) this.roots.delete(root);
    const passage: Part[] = [];
    this.collectRoot(document, passage, likelyGenerators());
    this.search(passage);
    this.knownVersion = pageValues.version;
    this.rescanAt = started + Math.max(MIN_RESCAN_MS, (performance.now() - started) / RESCAN_SHARE);
  }

  private scanAround(changed: Node): void {
    for (const list of [this.values, this.sizeless, this.possibleHosts]) list.delete(changed as Element);
    if (!changed.isConnected || changed.parentElement?.closest("script,style,noscript,title")) return;
    const node = changed.parentElement?.closest("select,textarea") ?? changed;
    this.secrets.delete(node as Text | Element);
    const { before, after } = neighboursOf(node);
    for (const part of [...before, ...after]) if (part instanceof Element) this.judge(part);
    // A change to one cell may make a secret of the text beside it in that cell.
    enterAround(node);
    for (const part of [...before, ...after]) this.noteCell(part);
    const passage: Part[] = before;
    this.collect(node, passage);
    this.search(passage.concat(after));
  }

  private search(passage: Part[]): void {
    findInPassage(passage, (node, stretch) => {
      if (!(node instanceof Node)) {
        if (isDrawing(node.element)) this.secrets.set(node.element, []);
        this.generators.add(node.element);
        return;
      }
      const stretches = this.secrets.get(node) ?? [];
      if (!stretches.some(([start, end]) => start <= stretch[0] && end >= stretch[1])) stretches.push(stretch);
      this.secrets.set(node, stretches);
    });
  }

  private judge(field: Element): void {
    if (hiddenKind(field)) this.secrets.set(field, []);
  }

  private noteCell(node: Node): void {
    if (markOf(node) === undefined) return;
    if (node instanceof Text) this.secrets.set(node, [[0, node.length]]);
    else this.secrets.set(node as Element, []);
  }

  private collectRoot(root: Document | ShadowRoot, passage: Part[], generators?: Set<Element>): void {
    if (!this.roots.has(root)) {
      this.roots.add(root);
      this.observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
      this.onRoot(root);
    }
    for (let child = root.firstChild; child; child = child.nextSibling) this.collect(child, passage, generators);
  }

  /** `generators`, if given, are the only elements to which the document's sheets may give text. */
  private collect(node: Node, passage: Part[], generators?: Set<Element>): void {
    this.noteCell(node);
    if (node instanceof Text) passage.push(node);
    if (!(node instanceof Element)) return;
    const tag = node.localName;
    if (NOT_SHOWN.has(tag)) return;
    if (EMBEDS.has(tag)) {
      this.embeds.add(node);
    } else if (CONTROLS.has(tag)) {
      if (/^(?:hidden|checkbox|radio)$/.test((node as HTMLInputElement).type)) return;
      this.values.set(node, (node as HTMLInputElement).value);
      this.judge(node);
      passage.push(node);
    } else {
      enter(node, tag);
      if (isDrawing(node)) this.collectDrawing(node, passage);
      const root = shadowRootOf(node);
      // A shadow root's sheets also style its host and what is slotted into it.
      const narrowed = root ? undefined : generators;
      const generates = narrowed?.has(node) ?? true;
      this.generated.delete(node);
      if (generates) this.collectGenerated(node, "::before", passage);
      if (node.hasAttribute("contenteditable")) this.judge(node);
      if (root) this.collectRoot(root, passage);
      else if (tag.includes("-")) this.possibleHosts.set(node, true);
      else if (CAN_HOST.test(tag)) this.possibleHosts.set(node, tag === "div" && !node.firstElementChild);
      for (let child = node.firstChild; child; child = child.nextSibling) this.collect(child, passage, narrowed);
      if (generates) this.collectGenerated(node, "::after", passage);
    }
  }

  private collectDrawing(element: Element, passage: Part[]): void {
    const text = drawnText(element);
    if (text) passage.push({ element, text });
    if (depictsSecret(element)) this.secrets.set(element, []);
    else if (element.clientWidth === 0) this.sizeless.add(element);
  }

  private collectGenerated(element: Element, pseudo: Pseudo, passage: Part[]): void {
    const text = element instanceof HTMLElement ? generatedText(element, pseudo) : "";
    if (!text) return;
    passage.push({ element, text });
    this.generated.set(element, (this.generated.get(element) ?? "") + text);
  }
}
