// A wallet's recovery phrase: twelve or more plain words after its name, in a line, a list or a grid.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { endOf, type Report } from "./span";
import { isInMark } from "./values";
import { RECOVERY_PHRASE } from "./words";

const LABEL = new RegExp(RECOVERY_PHRASE, "gi");
// A word's number, a word, or a mark that ends a phrase.
const TOKEN = /((?:[Ww]ord ?#?)?\d\d?(?!\d)[.):]?|Copy\b)|([\p{L}\p{M}]+)|[^\s\x00-\x1f,#|*-]/gu;
// Prose hardly goes twelve words without a shorter or longer word, or one of these, which no phrase holds.
const NOT_IN_A_PHRASE = /^(?:.{1,2}|.{10,}|the|and|for|with|your|are|not|from|was|has|but|its|which)$/i;
const FEWEST_WORDS = 12;
/** How far after its name a phrase may start, and how long it may be with its numbers. */
const REACH = 600;
const KIND = "recovery phrase";

export function findPhrases(text: string, report: Report): void {
  let searched = 0;
  for (const label of text.matchAll(LABEL)) {
    const from = endOf(label);
    if (from + 2 * REACH <= searched || isInMark(text, label.index)) continue;
    searched = from + 3 * REACH;
    for (const run of runsOfWords(text.slice(from, searched))) {
      let start = run[0]?.index ?? 0;
      for (const [at, word] of run.entries()) {
        const next = run[at + 1];
        if (next && !/[\x00-\x1f]/.test(word.input.slice(endOf(word), next.index))) continue;
        report(from + start, from + endOf(word), KIND);
        start = next?.index ?? 0;
      }
    }
  }
}

function runsOfWords(text: string): RegExpExecArray[][] {
  const runs: RegExpExecArray[][] = [[]];
  let numbered = false;
  for (const token of text.matchAll(TOKEN)) {
    const [, number, word] = token;
    // A menu is a list of words too, but with capitals and no numbers.
    if (word && !NOT_IN_A_PHRASE.test(word) && (numbered || word === word.toLowerCase())) runs.at(-1)?.push(token);
    else if (!number && runs.at(-1)?.length) runs.push([]);
    numbered = /\d/.test(number ?? "");
  }
  return runs.filter((run) => run.length >= FEWEST_WORDS);
}
