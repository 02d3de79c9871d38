// Turns a walk into the redacted difference from the list that the service holds.
import type { Entries } from "../../protocol.gen";
import { redactText } from "../../redact/text";
import type { Entry } from "./entries";

/** How much unchanged text redaction sees on each side of new text, since a label may lie there. */
const CONTEXT = 600;
const MAX_CONTEXT_ENTRIES = 200;

/** The texts at one end of a run of unchanged entries, nearest first. */
function context(entries: Entry[], from: number, count: number, step: number): string[] {
  const texts: string[] = [];
  for (let taken = 0, length = 0; taken < Math.min(count, MAX_CONTEXT_ENTRIES) && length < CONTEXT; taken++) {
    const { text } = entries[from + taken * step] as Entry;
    if (text !== "") texts.push(text);
    length += text.length;
  }
  return texts;
}

export function patchOf(entries: Entry[], unseen: string[]): Entries {
  const shapes: string[] = [];
  const lines: string[] = [];
  const isContext = new Set<number>();
  for (let at = 0; at < entries.length; ) {
    const entry = entries[at] as Entry;
    const from = entry.sentAt;
    if (from < 0) {
      shapes.push(entry.text !== "" ? `${entry.shape}+` : entry.shape);
      if (entry.text !== "") lines.push(entry.text);
      entry.sentAt = at++;
      continue;
    }
    const start = at;
    for (let next = entries[at]; next?.sentAt === from + at - start; next = entries[at]) next.sentAt = at++;
    shapes.push(`=${from},${at - start}`);
    const head = context(entries, start, at - start, 1);
    const tail = context(entries, at - 1, at - start, -1).reverse();
    // A short run is given once, so that the text on its two sides stays as near as it is on the page.
    const whole = at - start <= MAX_CONTEXT_ENTRIES && head.join("").length < CONTEXT;
    for (const text of whole ? head : [...head, "", ...tail]) isContext.add(lines.push(text) - 1);
  }
  let texts = redactText(lines.join("\n"));
  if (isContext.size > 0) {
    texts = texts
      .split("\n")
      .filter((_, at) => !isContext.has(at))
      .join("\n");
  }
  return {
    shapes: shapes.join("\n"),
    texts: texts.toWellFormed(),
    unseen: redactText(unseen.join("\n")).toWellFormed(),
  };
}
