// Accessible names, by https://www.w3.org/TR/accname-1.2/. They are not redacted yet, but hold no secret field's value.
import { enter, enterAround, hasSecretText, textOf, withoutRowSecrets } from "../../redact/cells";
import { flatChildren, shadowRootOf, soleText } from "../dom";
import { labelsOf } from "./labels";
import { GROUPS, isControl, NAMED_BY_CONTENT, semanticRole } from "./roles";
import { tagOf } from "./tags";
import { runsOn, squeeze, stringsOf } from "./text";
import { holdsValue, rawValue } from "./values";

/** Far more than is ever shown of a name, so that redaction sees a secret at its end whole. */
const MAX_LENGTH = 4000;
const MAX_DEPTH = 100;
const LABELLED = new Set(["button", "input", "meter", "output", "progress", "select", "textarea"]);
const CAPTIONS = new Map([
  ["fieldset", "legend"],
  ["svg", "title"],
  ["table", "caption"],
]);
const DEFAULT_LABELS = new Map([
  ["submit", "Submit"],
  ["image", "Submit"],
  ["reset", "Reset"],
]);

/** The text that CSS puts before or after an element's content. */
function generated(element: Element, pseudo: string): string {
  const { content, display } = getComputedStyle(element, pseudo);
  if (!content.includes('"') || display === "none") return "";
  // An icon font's glyphs mean nothing as text.
  const words = stringsOf(content).spoken.replace(/\p{Co}/gu, "");
  return runsOn(display) ? words : ` ${words} `;
}

/** One computation of one element's name. */
export class Naming {
  /** Whether the name is the element's own content. */
  fromContent = false;
  /** Whether that content has more to it than the name gives, such as other controls or hidden parts. */
  rich = false;
  /** Other elements that the name was taken from. */
  sources: Element[] | undefined;
  readonly name: string;
  private length = 0;
  private depth = 0;
  private inReference = false;
  private withHidden = false;
  private withGenerated = false;

  constructor(
    private readonly element: Element,
    role: string,
    tag = tagOf(element),
  ) {
    let name = this.authored(element, tag.name);
    if (!name && (NAMED_BY_CONTENT.has(role) || !(isControl(role) || GROUPS.has(role) || holdsValue(element, role)))) {
      name = squeeze(this.content(element, tag));
      this.fromContent = name !== "";
      // Asking for generated content is slow, and it matters only where there is no other text.
      this.withGenerated = true;
      name ||= squeeze(this.content(element, tag));
    }
    this.name = withoutRowSecrets(element, name || squeeze(this.lastResort(tag.name)));
  }

  private lastResort(tag: string): string {
    const { element } = this;
    const hint = element.getAttribute("title") || element.getAttribute("placeholder") || element.ariaPlaceholder;
    if (!hint && element.hasAttribute("contenteditable")) return element.getAttribute("data-placeholder") ?? "";
    return hint || (tag === "input" ? (DEFAULT_LABELS.get((element as HTMLInputElement).type) ?? "") : "");
  }

  /** The name that ARIA or HTML gives the element, if any. */
  private authored(element: Element, tag: string): string {
    const referenced = this.inReference ? null : element.getAttribute("aria-labelledby");
    let name = referenced ? this.references(element, referenced) : "";
    const label = name ? null : element.getAttribute("aria-label");
    if (label) name = squeeze(label);
    return name || tag === "a" || tag === "span" ? name : squeeze(this.native(element, tag));
  }

  private references(element: Element, ids: string): string {
    const root = element.getRootNode() as Document | ShadowRoot;
    this.inReference = true;
    const name = this.borrow(ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []));
    this.inReference = false;
    return name;
  }

  private borrow(sources: Element[]): string {
    if (sources.length === 0) return "";
    this.sources = [...(this.sources ?? []), ...sources];
    const before = this.withHidden;
    const parts = sources.map((source) => {
      enterAround(source);
      this.withHidden = source.ariaHidden === "true" || !source.checkVisibility({ visibilityProperty: true });
      return source === this.element
        ? this.authored(source, source.localName) || this.content(source)
        : this.part(source);
    });
    this.withHidden = before;
    return squeeze(parts.join(" "));
  }

  private native(element: Element, tag: string): string {
    if (tag === "img" || tag === "area") return element.getAttribute("alt") ?? "";
    if (LABELLED.has(tag)) {
      const label = element === this.element ? this.borrow(labelsOf(element)) : "";
      if (label || tag !== "input") return label;
      const { type, alt, value } = element as HTMLInputElement;
      if (type === "image") return alt || value;
      if (type !== "button" && type !== "submit" && type !== "reset") return "";
      return element.hasAttribute("value") ? value : (DEFAULT_LABELS.get(type) ?? "");
    }
    const caption = CAPTIONS.get(tag);
    const child = caption && Array.prototype.find.call(element.children, (at: Element) => at.localName === caption);
    if (!child) return "";
    return tag === "svg" ? child.textContent : this.content(child);
  }

  private content(element: Element, tag = tagOf(element), shown = true): string {
    if (this.depth >= MAX_DEPTH) return "";
    this.depth++;
    const root = shadowRootOf(element, tag);
    const sole = shown && !hasSecretText(element) ? soleText(element, tag, root) : undefined;
    const children = sole === undefined ? flatChildren(element, tag, root) : [];
    let text = this.length <= MAX_LENGTH ? (sole ?? "") : "";
    this.length += text.trim().length;
    this.rich ||= tag.custom || !shown;
    for (let at = 0; at < children.length && this.length <= MAX_LENGTH; at++) {
      const child = children[at] as Node;
      const type = child.nodeType;
      if (type === 1) text += this.part(child as Element);
      else if (shown && type === 3) {
        const data = textOf(child as Text);
        text += data;
        this.length += data.trim().length;
      }
    }
    this.depth--;
    return this.withGenerated ? generated(element, "::before") + text + generated(element, "::after") : text;
  }

  /** What an element inside the name adds to it. */
  private part(element: Element): string {
    const kind = tagOf(element);
    const tag = kind.name;
    if (element === this.element || tag === "br") return " ";
    if (kind.unshown) return "";
    const { display, visibility } = getComputedStyle(element);
    if (!this.withHidden && (display === "none" || element.ariaHidden === "true")) {
      this.rich ||= display === "none" || element.textContent !== "";
      return "";
    }
    // A control that is hidden for now, as until a hover, keeps its name.
    const shown =
      this.withHidden || visibility === "visible" || getComputedStyle(this.element).visibility !== "visible";
    const role = semanticRole(element, tag);
    enter(element, tag);
    this.rich ||= (role !== "" && role !== "img" && role !== "heading") || kind.frame || kind.embed;
    if (role !== "" && holdsValue(element, role)) return shown ? ` ${rawValue(element, role)} ` : "";
    const authored = shown ? this.authored(element, tag) : "";
    if (authored) return ` ${authored} `;
    // A tree item's name does not take in the items under it.
    if (!this.sources && (role === "group" || role === "menu" || role === "tree")) return " ";
    // What a drawing holds is shapes.
    const text = tag === "svg" && !element.querySelector("text") ? "" : this.content(element, kind, shown);
    const title = shown && !text.trim() && (role || this.inReference) ? element.getAttribute("title") : "";
    if (title && !(tag === "img" && element.hasAttribute("alt"))) return ` ${title} `;
    return runsOn(display) ? text : ` ${text} `;
  }
}
