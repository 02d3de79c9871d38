// The key from which an authenticator app makes its codes, as a set-up page shows it beside the QR code.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { before, endOf, type Report } from "./span";

// Base32, in one piece or in fours. Few pages speak of an authenticator, so that is looked for first.
const TOPIC = /authenticator|two.(?:factor|step)|[2m]fa\b|otp\b|(?:setup|secret) (?:key|code)|manually|scan/gi;
const SEED = /\b(?:[a-z2-7]{16,64}|[a-z2-7]{4}(?:[ \x00-\x1f-][a-z2-7]{4}){3,15})\b/gi;
const INTRODUCTION = /key|code|secret|manual|scan/i;
const REACH = 400;

export function findSeeds(text: string, report: Report): void {
  let searched = 0;
  for (const { index } of text.matchAll(TOPIC)) {
    if (index + REACH / 2 < searched) continue;
    searched = index + REACH;
    for (const seed of text.slice(index, searched + 100).matchAll(SEED)) {
      const start = index + seed.index;
      // Prose has words of four letters too, but in lower case they hold no digit.
      const isWords = /[a-z]/.test(seed[0]) && !/[a-z]\d+[a-z]/i.test(seed[0]);
      if (!isWords && /[a-z]/i.test(seed[0]) && INTRODUCTION.test(before(text, start, 120)))
        report(start, index + endOf(seed), "token");
    }
  }
}
