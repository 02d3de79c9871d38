// Finds the element that an action is meant for.

import { Refusal } from "../../channel";
import type { AwaitOptionArgs, Locator } from "../../protocol.gen";
import { within } from "../../wait";
import { flatClosest, flatContains, flatParent, focusedElement, shadowRootOf } from "../dom";
import { nameOf, roleOf } from "../read/describe";
import { nextChange } from "../read/mutations";
import { resolve } from "../read/refs";

const OPTIONS = "[role=option],[role=menuitemradio],[role=treeitem]";
const MOST_LISTED = 30;
// A list may also be revealed by a CSS transition, which no observer reports.
const TRANSITION_MS = 50;

/** An option often has a second part, such as a person's team, which a person would not say. */
function namesOfOption(option: Element): string[] {
  const texts = document.createNodeIterator(option, NodeFilter.SHOW_TEXT, (text) => Number(!!text.nodeValue?.trim()));
  const [name, first] = [nameOf(option), texts.nextNode()?.nodeValue?.trim() ?? ""];
  // The name is redacted, so nothing secret is matched. A part of a word may be only the search's highlight.
  return [name, name.startsWith(`${first} `) ? first : name];
}

export function find({ ref, option }: Locator): Element {
  if (!ref) return focusedElement() ?? document.documentElement;
  const element = resolve(ref);
  if (option === undefined) return element;
  const options = optionsOf(element);
  return pick(options, option, namesOfOption) ?? noSuchOption(options.map(nameOf));
}

/** Waits up to `ms` for an option to be shown, and reports whether it is. */
export async function awaitOption(target: AwaitOptionArgs): Promise<boolean> {
  const deadline = performance.now() + target.ms;
  for (;;) {
    const options = optionsOf(resolve(target.ref ?? 0));
    if (pick(options, target.option ?? "", namesOfOption)) return true;
    if (performance.now() >= deadline) return false;
    await within(TRANSITION_MS, nextChange());
  }
}

const simplify = (text: string) => text.normalize("NFKC").replace(/\s+/g, " ").trim().toLowerCase();

/** The one item with that name. Two of the same name are a doubt, and a near match is no match. */
export function pick<T>(items: T[], wanted: string, namesOf: (item: T) => string[]): T | undefined {
  const named = items.map((item) => ({ item, names: namesOf(item).map(simplify) }));
  for (let rank = 0; rank < (named[0]?.names.length ?? 0); rank++) {
    const matches = named.filter(({ names }) => names[rank] === simplify(wanted));
    if (matches.length > 1) throw new Refusal("ambiguous", "several options have that name; click the right one");
    if (matches[0]) return matches[0].item;
  }
  return undefined;
}

export function noSuchOption(names: string[]): never {
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : "";
  const listed = names.slice(0, MOST_LISTED).map((name) => JSON.stringify(name));
  throw new Refusal(
    "no_option",
    `no option has that name; use one exactly as it is written\nOptions: ${listed.join(", ") || "none"}${more}`,
  );
}

const listOf = (option: Element) => flatClosest(option, "[role=listbox],[role=menu],[role=tree]") ?? option;

/** For a control that names no list of its own, the lists that cannot be its. */
const otherLists = new WeakMap<Element, Set<Element>>();

/** Notes the lists that show before a control is opened. If it may be open already, a floating one may be its own. */
export function noteOtherLists({ ref = 0 }: Locator): void {
  const control = resolve(ref);
  const mayBeOpen = control.getAttribute("aria-expanded") === "true" || flatContains(control, focusedElement());
  const lists = new Set(shownOptions(document.documentElement).map(listOf));
  otherLists.set(control, new Set([...lists].filter((list) => !(mayBeOpen && floats(list)))));
}

function floats(list: Element | null): boolean {
  if (!list) return false;
  return ["absolute", "fixed"].includes(getComputedStyle(list).position) || floats(flatParent(list));
}

function optionsOf(control: Element): Element[] {
  const root = control.getRootNode() as Document | ShadowRoot;
  const ids = `${control.getAttribute("aria-controls") ?? ""} ${control.getAttribute("aria-owns") ?? ""}`.split(/\s+/);
  const owned = ids.flatMap((id) => root.getElementById(id) ?? []);
  const host = root instanceof ShadowRoot ? [root.host] : [];
  // From the surest place to look to the least: a list is often appended to the end of the page.
  const anywhere = roleOf(control) === "listbox" ? [] : [document.documentElement];
  for (const scopes of [[control], owned, host, anywhere]) {
    const others = scopes === anywhere ? otherLists.get(control) : undefined;
    const options = scopes.flatMap((scope) => shownOptions(scope)).filter((option) => !others?.has(listOf(option)));
    if (options.length > 0) return [...new Set(options)];
  }
  return [];
}

function shownOptions(scope: Element | ShadowRoot): Element[] {
  const elements = [...(scope instanceof Element ? [scope] : []), ...scope.querySelectorAll("*")];
  return elements.flatMap((element) => {
    if (element.matches(OPTIONS)) {
      const shown = element.checkVisibility({ visibilityProperty: true }) && !flatClosest(element, "[inert]");
      return shown ? [element] : [];
    }
    const root = element.localName.includes("-") ? shadowRootOf(element) : null;
    return root ? shownOptions(root) : [];
  });
}
