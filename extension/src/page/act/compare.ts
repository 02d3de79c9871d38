// Tells a value that a page has only formatted from one that it has changed.
import type { Verdict } from "../../protocol.gen";

const fold = (text: string) => text.normalize("NFKD").toLowerCase().replace(/\s+/g, "");
const bare = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, "");
const hasLetters = (text: string) => /\p{L}/u.test(text);
const LONGEST_NUMBER = 60;
const NOTATIONS = [
  /^(\d*|[1-9]\d{0,2}(?:[,'’]\d{2,3})*[,'’]\d{3})(?:\.(\d*))?$/,
  /^(\d*|[1-9]\d{0,2}(?:[.'’]\d{3})+)(?:,(\d*))?$/,
];

/** The numbers that a text may stand for, with a point or a comma as its decimal mark, and any unit around it. */
function numbersIn(text: string): string[] {
  const [, digits = ""] = (text.length <= LONGEST_NUMBER && /^\D*?([.,]?\d[\d.,'’]*)\D*$/.exec(text)) || [];
  const sign = /[-−]/.test(text) ? "-" : "";
  return NOTATIONS.flatMap((notation) => {
    const [found, whole = "", fraction = ""] = notation.exec(digits) ?? [];
    return found ? `${sign}${bare(whole).replace(/^0+/, "")}.${fraction.replace(/0+$/, "")}` : [];
  });
}

function isSubsequence(part: string, whole: string): boolean {
  let at = 0;
  for (let i = 0; i < whole.length && at < part.length; i++) if (whole[i] === part[at]) at++;
  return at === part.length;
}

/** Whether `now` says what `given` does: "$1,234.50" says "1234.5", and "75" does not say "7.5". */
export function sameValue(given: string, now: string): boolean {
  if (given === now) return true;
  const [a, b] = [fold(given), fold(now)];
  const [currency, other] = [/\p{Sc}/u.exec(a), /\p{Sc}/u.exec(b)];
  if (currency && other && currency[0] !== other[0]) return false;
  const [numbers, others] = [numbersIn(a), numbersIn(b)];
  const worded = hasLetters(a) && hasLetters(b);
  if (!worded && numbers.length > 0 && others.length > 0) return numbers.some((number) => others.includes(number));
  // A mask adds marks of its own, and replaces those of a phone number or a date.
  return bare(a) === bare(b) && (isSubsequence(a, b) || (!worded && bare(a) !== ""));
}

/** Judges a field that held `before`, was given `typed`, and holds `now`. */
export function judge(before: string, typed: string, now: string): Verdict {
  if (now === typed) return "";
  if (sameValue(typed, now)) return "formatted";
  if (now === "" || sameValue(before, now)) return "rejected";
  const [a, b] = [bare(fold(typed)), bare(fold(now))];
  const rounded = numbersIn(fold(typed)).length > 0 && numbersIn(fold(now)).length > 0;
  return rounded || isSubsequence(a, b) || (b !== "" && isSubsequence(b, a)) ? "altered" : "rejected";
}
