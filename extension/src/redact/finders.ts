// Finds the known values of secret fields in text, however a page spells them.
import { DELIMITER, fold } from "./fold";
import { type Guesses, isGuessable, isWeak, looksLike, WEAK_CHARACTER } from "./guesses";
import { endOf, type KnownValue, type Report } from "./span";

export type Finder = (folded: string, report: Report) => void;

/** Encoders differ in which delimiters they escape, so with `loose` any one stands for any other. */
const literal = (text: string, loose: boolean) =>
  text.replace(/[^\w\u0080-\uffff]/g, (char) => (loose && DELIMITER.test(char) ? DELIMITER.source : `\\${char}`));

/** A short value or a plain word counts only where it stands alone, and not inside a price or date. */
const alone = (pattern: string) => String.raw`(?<![A-Za-z\d$€£]|\d[.,/-])(?:${pattern})(?![A-Za-z\d]|[.,/-]\d)`;

const digitsOf = (value: string) => /^\d+$/.exec(fold(value).text.replace(/[ -]/g, ""))?.[0];

/** `places` holds a pattern for each digit. */
function numberPattern(places: string[]): string {
  if (places.length < 6) return alone(places.join("[ -]?"));
  return String.raw`(?<!\d)${places.join("[ .+\\0-\\x1f-]{0,3}")}(?!\d)`;
}

const anyNumberLike = (digits: string) => numberPattern([...digits].map(() => "\\d"));
const placed = (pattern: string, value: string) =>
  value.length >= 8 && /[^A-Za-z]/.test(value) ? pattern : alone(pattern);

/** Numbers of up to `blurred` digits are not told apart from others of their length. */
function patternOf(value: string, blurred: number): string {
  const digits = digitsOf(value);
  if (digits && digits.length <= blurred) return anyNumberLike(digits);
  if (digits && digits.length >= 6) return numberPattern([...digits]);
  // A weak value is sought only in spellings in which guesses at it are found too.
  const patterns = spellingsOf(value).map((spelling) => literal(fold(spelling).text, !isWeak(value)));
  return placed([...new Set(patterns)].join("|"), value);
}

function spellingsOf(value: string): string[] {
  const percent = encodeURIComponent(value.toWellFormed());
  const json = JSON.stringify(value).slice(1, -1);
  const escaping = (chars: RegExp) => json.replace(chars, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
  // As Python, PHP and Go write JSON.
  const served = [escaping(/[^ -~]/g), escaping(/[^ -~]/g).replaceAll("/", "\\/"), escaping(/[<>&]/g)];
  return [value, value.replace(/\s+/g, " "), percent, encodeURIComponent(percent), json, ...served];
}

function base64Of(value: string): string | undefined {
  if (value.length < 6 || digitsOf(value)) return undefined;
  return btoa(String.fromCharCode(...new TextEncoder().encode(value))).replace(/=+$/, "");
}

/** Finds the values for which `patternFor` gives a pattern. */
function finderOf(values: KnownValue[], flags: string, patternFor: (value: string) => string | undefined): Finder {
  const sought = values.map(({ value, kind }) => ({ kind, source: patternFor(value) })).filter(({ source }) => source);
  if (sought.length === 0) return () => undefined;
  const pattern = new RegExp(sought.map(({ source }) => `(${source})`).join("|"), flags);
  return (text, report) => {
    for (const found of text.matchAll(pattern)) {
      const which = found.findIndex((group, index) => index > 0 && group !== undefined);
      report(found.index, endOf(found), sought[which - 1]?.kind ?? "password");
    }
  };
}

/** Finds the agent's guesses at a weak value, in each place and spelling in which the value itself would be found. */
function guessFinders({ value, kind }: KnownValue, guesses: Guesses): Finder[] {
  const finder = (source: string, isGuess: (found: string) => boolean): Finder => {
    // Guesses may overlap.
    const pattern = new RegExp(`(?=(${source}))`, "g");
    return (text, report) => {
      for (const { index, 1: found = "" } of text.matchAll(pattern)) {
        if (isGuess(found)) report(index, index + found.length, kind);
      }
    };
  };
  const [digits, encoded] = [digitsOf(value), base64Of(value)];
  if (digits) return [finder(anyNumberLike(digits), (found) => guesses.include(found))];
  const isGuess = (plain: string, found = plain) =>
    looksLike(plain, value) && (guesses.include(plain) || guesses.include(found));
  const finders = [finder(placed(`${WEAK_CHARACTER}{${value.length}}`, value), isGuess)];
  const decode = (found: string) => atob(found.replaceAll("-", "+").replaceAll("_", "/"));
  if (encoded)
    finders.push(finder(placed(`[\\w+/-]{${encoded.length}}`, value), (found) => isGuess(decode(found), found)));
  return finders;
}

export function findersOf(known: KnownValue[], guesses: Guesses): Finder[] {
  const values = known.toSorted((a, b) => b.value.length - a.value.length);
  return [
    // Case is ignored, for CSS can change it.
    finderOf(values, "gi", (value) => patternOf(value, guesses.numberLength)),
    finderOf(values, "g", (value) => {
      const encoded = base64Of(value);
      return encoded && placed(encoded.replace(/[+/]/g, "[+/_-]"), value);
    }),
    ...values.filter((value) => guesses.any && isGuessable(value)).flatMap((value) => guessFinders(value, guesses)),
  ];
}
