// The text on each side of a node, where the label of a secret may stand.

export const NOT_SHOWN = new Set(["script", "style", "noscript", "template", "title"]);
export const CONTROLS = new Set(["input", "textarea", "select"]);
/** The search goes on until it has this much text, but over no fewer and no more nodes than these. */
export const NEARBY_CHARACTERS = 400;
const MIN_NODES = 48;
const MAX_NODES = 300;

/** The text nodes and controls before and after `node`, in reading order. */
export function neighboursOf(node: Node): { before: (Text | Element)[]; after: (Text | Element)[] } {
  const walker = document.createTreeWalker(node.getRootNode(), NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  const side = (from: Node, step: () => Node | null) => {
    walker.currentNode = from;
    const found: (Text | Element)[] = [];
    for (let count = 0, length = 0; count < (length < NEARBY_CHARACTERS ? MAX_NODES : MIN_NODES) && step(); count++) {
      const at = walker.currentNode as Text | Element;
      if (at instanceof Text ? NOT_SHOWN.has(at.parentElement?.localName ?? "") : !CONTROLS.has(at.localName)) continue;
      found.push(at);
      length += at instanceof Text ? at.data.trim().length : 8;
    }
    return found;
  };
  let last = node;
  while (last.lastChild) last = last.lastChild;
  return { before: side(node, () => walker.previousNode()).reverse(), after: side(last, () => walker.nextNode()) };
}
