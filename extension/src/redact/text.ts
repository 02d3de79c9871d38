// Finds and replaces the secrets in text. It needs no DOM, and its time is linear in the text's length.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { findAnnounced, findShownOnce } from "./announced";
import { fold } from "./fold";
import { findHashes } from "./hashes";
import { findKeys, findPrivateKeys, findUserInfo } from "./keys";
import { type KnownValues, pageValues } from "./known";
import { findLabelled, findLabelledInQueries } from "./labels";
import { findCards, findIbans } from "./numbers";
import { findAnswers, findIdentityNumbers } from "./personal";
import { findPhrases } from "./phrases";
import { findSeeds } from "./seeds";
import type { Report, Span } from "./span";

// Where two rules find the same text, the earlier one names it.
const RULES = [
  findPrivateKeys,
  findHashes,
  findIbans,
  findCards,
  findKeys,
  findUserInfo,
  findLabelled,
  findLabelledInQueries,
  findSeeds,
  findShownOnce,
  findAnnounced,
  findPhrases,
  findIdentityNumbers,
  findAnswers,
];

const RECORD_TEXT = /[^\x00-\x20][^\x00-\x1f]*/g;
// A parameter that is as long as a key. Forty hex digits are a commit hash.
const OPAQUE_PARAMETER = /(?<=[?&#][\w.-]{1,40}=)(?![\da-f]{40}(?:[&#]|$))[\da-f]{32,}(?=[&#]|$)/gi;

/** The secrets in `text`, in order and without overlaps. */
export function findSecrets(text: string, known: KnownValues = pageValues): Span[] {
  const folded = fold(text);
  const found: Span[] = [];
  const report: Report = (start, end, kind) => {
    if (end > start) found.push({ start: folded.origin(start), end: folded.origin(end), kind });
  };
  known.find(folded.text, report);
  for (const rule of RULES) rule(folded.text, report);

  const spans: Span[] = [];
  for (const span of found.sort((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return spans;
}

/** Replaces each secret with "[redacted <kind>]". Line breaks and other control characters all stay. */
export function redactText(text: string, known: KnownValues = pageValues): string {
  let redacted = "";
  let at = 0;
  for (const { start, end, kind } of findSecrets(text, known)) {
    redacted += text.slice(at, start) + text.slice(start, end).replace(RECORD_TEXT, `[redacted ${kind}]`);
    at = end;
  }
  return redacted + text.slice(at);
}

/** Like redactText, and also hides key-like parameters whatever their name. */
export function redactUrl(url: string, known: KnownValues = pageValues): string {
  return redactText(url, known).replace(OPAQUE_PARAMETER, "[redacted token]");
}
