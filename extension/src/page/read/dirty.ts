// Which parts of the page have to be walked again.
import { flatParent, shadowRootOf } from "../dom";
import { isPlainRow } from "./lists";
import { takeChanged } from "./mutations";

export interface Dirty {
  /** Elements with a change somewhere inside. */
  touched: Set<Element>;
  /** Elements of which nothing that was read before holds. */
  deep: Set<Node>;
}

/** Reads something that can change with no mutation. */
type Probe = (element: Element) => unknown;

export const shown: Probe = (element) => element.checkVisibility({ visibilityProperty: true });
export const value: Probe = (element) => (element as HTMLInputElement).value;
export const checked: Probe = (box) =>
  (box as HTMLInputElement).indeterminate || Number((box as HTMLInputElement).checked);
export const chosen: Probe = (select) =>
  Array.from((select as HTMLSelectElement).selectedOptions, (at) => at.index).join();
export const scrolled: Probe = (element) => element.scrollTop + element.scrollLeft;
export const upgraded: Probe = (element) => shadowRootOf(element);

const watched = new Map<Probe, Map<Element, unknown>>();
/** For a label or the like, the elements that are named after it. */
const borrowers = new WeakMap<Element, Set<Element>>();

export function watch(element: Element, probe: Probe): void {
  if (!watched.has(probe)) watched.set(probe, new Map());
  watched.get(probe)?.set(element, probe(element));
}

export function namedAfter(element: Element, sources: Element[]): void {
  for (const source of sources) borrowers.set(source, (borrowers.get(source) ?? new Set()).add(element));
}

function poll(deep: Set<Node>): void {
  for (const [probe, seen] of watched) {
    seen.forEach((before, element) => {
      const now = probe(element);
      if (now === before) return;
      seen.set(element, now);
      deep.add(element);
    });
  }
}

export function unwatchRemoved(): void {
  for (const seen of watched.values())
    for (const element of seen.keys()) if (!element.isConnected) seen.delete(element);
}

function restyles(node: Node): boolean {
  const element = node instanceof Element ? node : node.parentElement;
  return node === document || (element?.matches("style,link[rel~=stylesheet]") ?? false);
}

/** What changed since the last call, or undefined if anything may have. */
export function takeDirty(): Dirty | undefined {
  const changed = takeChanged();
  if (!changed) return undefined;
  const { shallow, deep } = changed;
  poll(deep);
  const touched = new Set<Element>();
  const touch = (from: Element | null): void => {
    for (let at = from; at && !touched.has(at); at = flatParent(at)) {
      touched.add(at);
      // It may hold another record now, and then needs new refs throughout.
      if (isPlainRow(at)) deep.add(at);
      for (const borrower of borrowers.get(at) ?? []) touch(borrower);
      if (at instanceof HTMLLabelElement) touch(at.control);
    }
  };
  for (const node of [...shallow, ...deep]) {
    if (!node.isConnected) continue;
    if (restyles(node)) return undefined;
    if (node instanceof ShadowRoot) touch(node.host);
    else touch(node instanceof Element ? node : flatParent(node));
    // A host's children may have moved between its slots.
    if (node instanceof Element && shallow.has(node) && shadowRootOf(node)) deep.add(node);
    // Style rules often show or hide the element after the one that changed.
    if (node instanceof Element) touch(node.nextElementSibling);
  }
  return { touched, deep };
}
