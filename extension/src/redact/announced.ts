// Tokens and passwords that a sentence or a heading announces, some way before them.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { anyOf, before, endOf, type Report } from "./span";
import { isGenerated, isHardToGuess, isInMark } from "./values";
import { API_KEY } from "./words";

const SHOWN_ONCE = new RegExp(
  anyOf(String.raw`(?:copy|save|store) (?:it|them|(?:this|these|your|the) (?:[\w-]+ ){0,3}(?:token|key|secret|password)s?) (?:now|somewhere safe)
    (?:not|n['’]t|never) (?:be )?(?:able to )?(?:see|view|retrieve|shown|displayed|visible) (?:[\w-]+ ){0,3}again
    (?:only (?:be )?(?:shown|displayed|visible)|(?:shown|displayed) only) once|only time (?:[\w'’-]+ ){1,5}(?:see|shown|displayed|view)
    nicht (?:erneut|wieder|noch einmal) angezeigt|ne sera plus affiché|no se (?:volverá a mostrar|mostrará de nuevo)`),
  "gi",
);
const NOUN = /token|key|secret|password/gi;
const KINDS = "your|new|personal|live|test|temporary|initial|generated|admin|app|application|deploy|webhook|wi-?fi";
// These are matched against the record up to the noun's end, and the next against what follows.
const HEADING = new RegExp(`^ *(?:(?:${KINDS}) )*(?:${API_KEY}|(?:${KINDS}) (?:token|key|secret|password))$`, "i");
const SENTENCE = new RegExp(
  String.raw`\b(?:your|this|following|the (?:${KINDS})) (?:[\w-]+ ){0,3}(?:${API_KEY}|token|secret|password)$|\bthe (?:${API_KEY}|token|password)$`,
  "i",
);
const POINTS_ON =
  /^(?: [^\x00-\x1f]{0,120}?)?(?::|\b(?:below|ready|created|generated)\b[^\x00-\x1f]{0,80}?) *(?=[\x00-\x1f])/i;
const STATES = /^ (?:for|of|to) (?:[^\s\x00-\x1f]+ ){1,4}is:? +([^\s\x00-\x1f]*[^\s\x00-\x1f.,])/;
const LONG_WORD = /(?<![\w/.=@#+-])[\w+-][\w+/-]{15,255}={0,2}(?![\w/@-]|\.\w)/g;
const PUBLIC =
  /\b(?:commit|sha-?\d*|id|uuid|fingerprint|checksum|revision|build|version|digest|hash|public key|name)\W{0,6}$/i;
const RECORD = /[^\x00-\x20](?:[^\x00-\x1f]*[^\x00-\x20])?/g;
const REACH = 300;
/** How many records of explanation may stand between a heading and its value. */
const MAX_BETWEEN = 3;

/** Every word near "Copy it now" that a program made up, unless its own label makes it public. */
export function findShownOnce(text: string, report: Report): void {
  let searched = 0;
  for (const warning of text.matchAll(SHOWN_ONCE)) {
    const from = Math.max(searched, warning.index - REACH / 2);
    const until = endOf(warning) + REACH;
    searched = until;
    // The margins keep a word at either end whole.
    const start = Math.max(0, from - 1);
    for (const word of text.slice(start, until + 260).matchAll(LONG_WORD)) {
      const at = start + word.index;
      if (
        at >= from &&
        at < until &&
        isGenerated(word[0], 16) &&
        /[a-z]/i.test(word[0]) &&
        !PUBLIC.test(before(text, at, 24))
      )
        report(at, at + word[0].length, "token");
    }
  }
}

/** A value on a line of its own, under a heading or a sentence that names it. */
export function findAnnounced(text: string, report: Report): void {
  for (const noun of text.matchAll(NOUN)) {
    const end = endOf(noun);
    if (/\w/.test(text[end] ?? "") || isInMark(text, noun.index)) continue;
    const isPassword = /^p/i.test(noun[0]);
    const kind = isPassword ? "password" : "token";
    const fits = (value: string) =>
      isPassword ? /^(?=.*[a-z])[^\s/]+$/i.test(value) && isHardToGuess(value, 8) : isGenerated(value, 20);
    const lead =
      before(text, end, 60)
        .split(/[\x00-\x1f]/)
        .at(-1) ?? "";
    const rest = text.slice(end, end + REACH + 260);
    const sentence = SENTENCE.test(lead);
    const stated = sentence ? STATES.exec(rest) : null;
    if (stated?.[1] && fits(stated[1])) report(end + endOf(stated) - stated[1].length, end + endOf(stated), kind);
    const lineEnd = (HEADING.test(lead) && /^:? *(?=[\x00-\x1f])/.exec(rest)) || (sentence && POINTS_ON.exec(rest));
    if (!lineEnd) continue;
    let between = 0;
    for (const record of rest.slice(endOf(lineEnd)).matchAll(RECORD)) {
      const at = end + endOf(lineEnd) + record.index;
      if (at > end + REACH || between++ > MAX_BETWEEN || PUBLIC.test(record[0]) || record[0].includes("[redacted "))
        break;
      if (!fits(record[0])) continue;
      report(at, at + record[0].length, kind);
      break;
    }
  }
}
