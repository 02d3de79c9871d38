// An agent could test a guess at a secret by writing it into the page, and seeing whether it comes back redacted.
// So whatever it wrote that looks like a guessable secret is redacted too, and a right guess does not stand out.
import { fold } from "./fold";
import type { KnownValue } from "./span";

/** What an agent has put into a tab. */
export interface Writing {
  /** Its letters and digits. */
  text: string;
  /** Keys that edit a field, after which it may hold text that was never written as such. */
  edits: number;
  digits: number;
}

export function writingOf(text: string, edits = 0): Writing {
  return { text: bare(fold(text).text), edits, digits: text.normalize("NFKC").match(/\p{Nd}/gu)?.length ?? 0 };
}

/** Past either limit, anything may have been written. */
const MAX_TEXT = 100_000;
const MAX_EDITS = 50;
const LONGEST_WEAK = 20;
// A word or a keyboard walk, with a number or a mark before or after it: "sunshine", "P@ssw0rd", "Summer2024!".
const WEAK = /^\d{0,6}[a-z]*(?:[\d@$][a-z]+){0,3}[._@#+-]?\d{0,8}[!@#+$*?.]{0,2}$/i;
export const WEAK_CHARACTER = "[\\w!@#+$*?.-]";

/** Pages change the case, spacing and punctuation of what they repeat. */
const bare = (text: string) => text.toLowerCase().replace(/[^a-z\d]/g, "");

export function isWeak(password: string): boolean {
  return password.length <= LONGEST_WEAK && WEAK.test(password);
}

export function isGuessable({ value, kind }: KnownValue): boolean {
  return (kind === "password" || kind === "PIN") && isWeak(value);
}

/** Whether `text` is weak too, and has the length and the kinds of character that `password` has. */
export function looksLike(text: string, password: string): boolean {
  const alike = (kind: RegExp) => kind.test(text) === kind.test(password);
  return text.length === password.length && alike(/\d/) && alike(/[^a-z\d]/i) && alike(/[a-z]/i) && isWeak(text);
}

export class Guesses implements Writing {
  text = "";
  edits = 0;
  digits = 0;

  add({ text, edits, digits }: Writing): void {
    if (this.text.length <= MAX_TEXT) this.text += text;
    this.edits += edits;
    this.digits += digits;
  }

  get any(): boolean {
    return this.text !== "" || this.edits > 0;
  }

  include(candidate: string): boolean {
    return this.text.length > MAX_TEXT || this.edits > MAX_EDITS || this.text.includes(bare(candidate));
  }

  /** The length of the longest number that the agent has had more than one chance in fifty to hit. */
  get numberLength(): number {
    // Guesses at a long number can overlap, so each costs one digit.
    const cost = (length: number) => (length < 6 ? length : 1);
    return [8, 7, 6, 5, 4, 3].find((length) => this.digits / cost(length) > 10 ** length / 50) ?? 0;
  }
}
