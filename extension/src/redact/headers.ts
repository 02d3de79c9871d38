// Tells from a table's header, or the term of a definition, which of the values under it are secrets.
import { words } from "./field-names";
import { anyOf } from "./span";
import { IDENTITY, isGenerated, isHardToGuess, isIdentityNumber } from "./values";
import {
  API_KEY,
  CARD_CODE,
  IDENTITY_NUMBER,
  ONE_TIME_CODE,
  PASSWORD,
  PASSWORD_HASH,
  RECOVERY_PHRASE,
  SECURITY_ANSWER,
  SECURITY_QUESTION,
} from "./words";

export interface Header {
  kind: string;
  /** `sure` is for a column's own header. A label beside a value may also be a manual's term, with its meaning. */
  fits(value: string, sure: boolean): boolean;
}

const isWord = (value: string) => !/\s/.test(value);
const isShort = (value: string) => value.split(" ").length <= 6 && !/ .*[.?:]$/.test(value);

// The first that matches wins. Each pattern ends a header: "Password changed" heads no passwords.
const HEADERS: [source: string, kind: string, fits: Header["fits"]][] = [
  [PASSWORD_HASH, "password hash", (value) => isWord(value) && isHardToGuess(value, 13)],
  [String.raw`\bsalt`, "salt", (value) => isGenerated(value, 8)],
  [RECOVERY_PHRASE, "recovery phrase", (value) => /^(?:[\p{Ll}\d.,]+ ){5,}\p{Ll}+$/u.test(value)],
  [String.raw`\b(?:${CARD_CODE}|csc)`, "security code", (value) => /^\d{3,4}$/.test(value)],
  [ONE_TIME_CODE, "one-time code", (value) => /^(?=.*\d)[A-Z\d -]{3,20}$/.test(value)],
  [`${PASSWORD}s?|user pass|pre ?shared key`, "password", (value, sure) => (sure ? isShort(value) : isWord(value))],
  ["^(?:pass|pw)", "password", (value) => isWord(value) && isHardToGuess(value, 8)],
  [String.raw`\b(?:pin|puk)(?: number)?`, "PIN", (value) => /^\d{4,12}$/.test(value)],
  [`${API_KEY}s?`, "API key", (value, sure) => isWord(value) && (sure ? value.length >= 8 : isHardToGuess(value, 8))],
  [String.raw`\b(?:token|secret)`, "token", (value) => isGenerated(value, 12)],
  [SECURITY_ANSWER, "security answer", isShort],
  [IDENTITY_NUMBER, IDENTITY, isIdentityNumber],
  ["card (?:number|no)", "card number", (value) => /^(?:\d[ -]?){13,19}$/.test(value)],
  ["(?:routing|bank account) (?:number|no)|bank account", "bank account", (value) => /^(?:\d[ -]?){8,20}$/.test(value)],
];
const PATTERNS = HEADERS.map(([source, kind, fits]) => ({ pattern: new RegExp(`(?:${source})$`, "i"), kind, fits }));
const ANY = new RegExp(`${anyOf(...HEADERS.map(([source]) => source))}$`, "i");
const ABOUT_A_SECRET = /^(?:has|is|needs?|requires?|use|forgot|reset|change|show|no|without|with)\b/i;
const BESIDE_HASHES = new RegExp(String.raw`^(?!.*(?:commit|message|author)).*(?:\bsalt\b|${PASSWORD})`, "i");
const BESIDE_ANSWERS = new RegExp(SECURITY_QUESTION, "i");
const MAX_LENGTH = 60;
const MAX_WORDS = 4;

/** `others` are the table's other headers, which tell what a bare "Hash" or "Answer" is. */
export function headerOf(text: string, others = ""): Header | undefined {
  if (text.length < 2 || text.length > MAX_LENGTH) return undefined;
  let name = words(text.replace(/\(.*\)/, "")).replace(/[^\p{L}\p{M}]+$/u, "");
  if (others && /^hash$/i.test(name) && BESIDE_HASHES.test(others)) name = "password hash";
  if (others && /^answer$/i.test(name) && BESIDE_ANSWERS.test(others)) name = "security answer";
  if (!ANY.test(name) || ABOUT_A_SECRET.test(name) || name.split(" ").length > MAX_WORDS) return undefined;
  return PATTERNS.find(({ pattern }) => pattern.test(name));
}
