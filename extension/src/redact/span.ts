/** A stretch of text that holds a secret. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
  kind: string;
}

/** What a secret field holds. */
export interface KnownValue {
  value: string;
  kind: string;
}

/** Takes a secret that a rule has found. */
export type Report = (start: number, end: number, kind: string) => void;

/** Matches a sticky or global pattern from `index`. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/** The `length` characters before `index`. */
export function before(text: string, index: number, length: number): string {
  return text.slice(Math.max(0, index - length), index);
}

/** Joins pattern sources into one choice. Line breaks in a source also separate choices. */
export function anyOf(...sources: string[]): string {
  return `(?:${sources.join("|").replace(/\s*\n\s*/g, "|")})`;
}

/**
 * Two patterns that together find any of the words: one for Latin script, branching on the first letter, and one
 * for the rest. That is twice as fast as anyOf on a whole page. A word starts with a letter and nests no groups.
 */
export function wordFinders(...choices: string[]): RegExp[] {
  const words = choices.flatMap((choice) => choice.replace(/^\(\?:(.*)\)$/, "$1").split(/\|(?![^(]*\))/));
  const other = words.filter((word) => word >= "\x80");
  const firsts = new Set(words.filter((word) => word < "\x80").map((word) => word.slice(0, 1)));
  const restsAfter = (first: string) => words.filter((word) => word[0] === first).map((word) => word.slice(1));
  const branches = [...firsts].map((first) => first + anyOf(...restsAfter(first)));
  return [branches, other].map((sources) => new RegExp(anyOf(...sources), "gi"));
}
