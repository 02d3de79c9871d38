// The flat list that a walk makes of a page. The Go package `snapshot` reads the same shapes.
import { squeeze } from "./text";

/**
 * `shape` holds only Bridge's own words, and `text` only the page's, so neither can pass for the other.
 * A shape is one of the marks below; OPEN and LEAF go on with "role,ref,states".
 * Their text is a name, then a value, an address and options, with tabs between.
 */
export interface Entry {
  shape: string;
  text: string;
  /** Its place in the list that the service holds, or -1. */
  sentAt: number;
}

const TEXT = "t";
/** Text of which some is marked as a quotation or as code. */
const QUOTED = ">";
export const OPEN = "(";
const CLOSE = ")";
const LEAF = ".";
export const CELL = "|";

export const MAX_TEXT = 8_000_000;
/** Shorter text cannot hold an instruction. */
const MIN_UNSEEN = 12;
const MAX_UNSEEN = 2_000_000;

export class EntryList {
  readonly entries: Entry[] = [];
  /** Whether the limit on text was reached. */
  full = false;
  /** Inline text that has no entry yet. */
  run = "";
  /** How many quotations or pieces of code the walk is inside, and whether the run has a part of one. */
  private quotes = 0;
  private quoted = false;
  /** Text that no person sees. It is checked for instructions to an agent, and never shown. */
  readonly unseen: string[] = [];
  private length = 0;
  private unseenLength = 0;

  add(shape: string, text = ""): void {
    this.length += text.length;
    if (this.length <= MAX_TEXT) {
      this.entries.push({ shape, text, sentAt: -1 });
      return;
    }
    // Cut only after a sentence: half a secret would not be known for one.
    const room = Math.max(0, MAX_TEXT - this.length + text.length);
    this.entries.push({ shape, text: text.slice(0, text.lastIndexOf(". ", room) + 1), sentAt: -1 });
    this.full = true;
  }

  /** Closes the last `count` open entries. One with nothing inside becomes a leaf, or nothing if it says nothing. */
  close(count: number): void {
    for (let left = count; left > 0; left--) {
      const last = this.entries[this.entries.length - 1];
      if (last?.shape[0] !== OPEN) this.add(CLOSE);
      else if (last.text === "" && last.shape.endsWith(",,")) this.entries.pop();
      else last.shape = LEAF + last.shape.slice(1);
    }
  }

  /** Enters (1) or leaves (-1) a quotation or a piece of code. */
  quote(step: number): void {
    this.quotes += step;
    this.quoted = this.quotes > 0 || this.run !== "";
  }

  addUnseen(text: string): void {
    if (text.length < MIN_UNSEEN || this.unseenLength + text.length > MAX_UNSEEN) return;
    this.unseenLength += text.length;
    this.unseen.push(squeeze(text));
  }

  /** Ends the line of inline text. `style` is that of the block that holds it. */
  endLine(style?: CSSStyleDeclaration): void {
    if (this.run === "") return;
    const text = this.run.trim();
    if (text.includes("\n") && style?.whiteSpaceCollapse.startsWith("preserve")) this.addLines(this.run);
    else if (text !== "") this.add(this.quoted ? QUOTED : TEXT, squeeze(text));
    this.run = "";
    this.quoted = this.quotes > 0;
  }

  /** Keeps the lines of preformatted text, and their indentation, which has meaning in code. */
  private addLines(block: string): void {
    for (const line of block.split("\n")) {
      const text = squeeze(line);
      if (text !== "" && !this.full)
        this.add(this.quoted ? QUOTED : TEXT, " ".repeat(Math.min(line.search(/\S/), 80)) + text);
    }
  }
}
