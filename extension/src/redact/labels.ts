// Secrets that only their label gives away: in prose, tables, JSON, headers and addresses.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { findCodeNear } from "./codes";
import { anyOf, before, endOf, matchAt, type Report, wordFinders } from "./span";
import { isHardToGuess, isInMark } from "./values";
import { CARD_CODE, CODE, KEY_PURPOSE, PASSWORD } from "./words";

const TOKEN = anyOf("secret|token|key|auth|bearer|cookie|credential|sess|sig|sid|jwt|csrf|xsrf|saml|ticket");
const LABELS = wordFinders(PASSWORD, "pass|pw", TOKEN, CARD_CODE, "pin", CODE, "otp");
const LABEL_KIND = new RegExp(`^(?:(${TOKEN})|(${CARD_CODE}|pin)|(${CODE}|otp))$`, "i");
const LABEL_END =
  /(?:orization|entication|ion|id|nature|response|s)?(?:[_-]?(?:id|key|base|value|hash|confirm(?:ation)?|\d))?\]?(?![A-Za-z])/iy;
// What stands between a label and its value: an assignment, a word such as "is", or only a gap.
const LINK =
  /(?:\\?["'])? ?(?:(=>?|:)|(?:is|ist|lautet|est|es|é|è|为|是|は)(?![a-z]):?)?([ \x00-\x1f]{0,8})(\\?["'`])?/y;
const SCHEME = /(?:bearer|basic|token|digest|negotiate|apikey)[ +]/iy;
// A backslash continues it on the next line.
const PARAMETER = /(?:\\[\r\n]{1,2} *|[^\s\x00-\x1f&#"<>;])+/y;
const WORD = /[^\s\x00-\x1f"<>]*[^\s\x00-\x1f"<>.,;)}'\\]/y;
const LINE = /[^\x00-\x1f"]+/y;
const UNTIL_QUOTE: Record<string, RegExp> = {
  '"': /(?:\\[ -~]|[^"\x00-\x1f])+/y,
  '\\"': /(?:(?!\\")[^\x00-\x1f])+/y,
};
const UNTIL_APOSTROPHE = /[^'`\x00-\x1f]+/y;
/** A value is judged by its start. Reading all of each would take quadratic time on "key=key=key=...". */
const JUDGED_LENGTH = 96;
const FROM_PLUS = /\+[^\s&#]+/g;
const PLACEHOLDER =
  /^(?:\W*$|[*•●x]{3}|\[redacted|[$<{]|(?:true|false|null|undefined|none|required|optional|string|yes|no|include|omit|same-origin)$|(?:https?:)?\/\/|YOUR_|your[_-])/;
const STRONG_KEY = new RegExp(String.raw`${KEY_PURPOSE}\W?_?$`, "i");
// Names as code has them: words that are joined by underscores, capitals or dots.
const NAME = String.raw`_*(?:[A-Za-z][a-z]+|[A-Z]+(?![a-z]))(?:(?:[._]+[A-Za-z]|[A-Z])[a-z]+|[._]+[A-Z]+(?![a-z])|\d(?=[._])){0,8}\d?`;
const CALL = new RegExp(
  String.raw`${NAME}(?:\(\)|[([](?:["'\x00-\x1f]|${NAME}[,)\]([]))|(?:self|this|cls|args|opts|options|config|cfg|settings|os|process|req|request)\.${NAME}(?!\w)`,
  "y",
);
const VARIABLE = new RegExp(String.raw`(${NAME})(?:([,)}])|;|[\x00-\x1f]|$)`, "y");
const NOTHING = /^(?:None|True|False|nil|null|NULL|undefined|true|false)(?:$|[,)])/;
const METHOD = /^[a-z_]{2}\w*(?:\.[A-Za-z_]{2}\w*)+[([]/;
// The quote in `ask("Password: ", user)` ends a string, and opens none.
const AFTER_A_STRING = /^(?:\)+[;:,.]?(?: |$)|, | ?[+%] )/;
const NAMES_A_SECRET = /pass|pwd?|token|secret|key|auth|cred/i;
const PASSPHRASE = /(?:[a-z]{3,12} ){2,11}[a-z]{3,12}(?= *(?:[\x00-\x1f]|$))/y;

interface Value {
  start: number;
  /** Its start. `pattern` matches all of it. */
  text: string;
  pattern: RegExp;
  /** "data": in an address, JSON or code. "stated": after a colon or "is". "near": after only a gap. */
  link: "data" | "stated" | "near";
  /** It is in another record than its label. */
  apart: boolean;
}

function valueAfter(text: string, end: number, wholeLine: boolean): Value | undefined {
  const link = matchAt(LINK, text, end);
  if (!link?.[0]) return undefined;
  const [whole, sign, gap = "", quote] = link;
  const apart = gap.trim() !== "" || /[^ ]/.test(gap);
  const scheme = matchAt(SCHEME, text, endOf(link));
  const start = endOf(scheme ?? link);
  const assigned = sign === "=" && !gap;
  const bare = wholeLine && !apart ? LINE : assigned && /[?&#;]\S*$/.test(before(text, end, 48)) ? PARAMETER : WORD;
  const pattern = quote && !scheme ? (UNTIL_QUOTE[quote] ?? UNTIL_APOSTROPHE) : bare;
  const value = matchAt(pattern, text.slice(start, start + JUDGED_LENGTH), 0)?.[0];
  if (!value || PLACEHOLDER.test(value)) return undefined;
  const isData = sign && !apart && (assigned || quote || scheme || /^\\?["']/.test(whole));
  return {
    start,
    text: value,
    pattern,
    apart,
    link: isData ? "data" : whole.trim() && (sign || !apart) ? "stated" : "near",
  };
}

/** Whether the value is a program's call or variable, as in `connect(password=db_password)`. */
function isCode(value: Value, text: string, label: number, namesToken: boolean): boolean {
  if (value.pattern !== WORD) return value.pattern !== PARAMETER && AFTER_A_STRING.test(value.text);
  if (NOTHING.test(value.text) || METHOD.test(value.text) || matchAt(CALL, text, value.start)) return true;
  const [, name = "", inList] = matchAt(VARIABLE, text, value.start) ?? [];
  // A settings file may hold `PASSWORD=my_password1`, so the text around must be code too.
  const inCode = inList || /(?:(?:self|this)\.|\b(?:const|let|var) )\w*$/.test(before(text, label, 32));
  if (!inCode) return false;
  // People make passwords of words too, but no program makes a token so.
  return NAMES_A_SECRET.test(name)
    ? !/^[A-Za-z][a-z]*\d$/.test(name)
    : namesToken && /^[a-z]+(?:[._][a-z]+)+$/.test(name);
}

function isPassword(value: Value, text: string, label: string): boolean {
  if (value.link === "data") return true;
  if (/^(?:pass|pw)$/.test(label)) return false;
  if (value.link === "near") return isHardToGuess(value.text, value.apart ? 6 : 8);
  if (isHardToGuess(value.text, 5) || /^\d{4,}$/.test(value.text)) return true;
  // A plain word counts only if it is all that follows the colon.
  const next = text.charCodeAt(value.start + value.text.length) || 0;
  return !value.apart && next < 32 && value.text.length >= 6 && before(text, value.start, 2).includes(":");
}

function isToken(value: Value, label: string, lead: string): boolean {
  if (label === "cookie") return value.link !== "near" && /^[\w.-]+=\S/.test(value.text);
  const strong = label === "key" ? STRONG_KEY.test(lead) : /secret|token|auth|bearer|jwt|srf/.test(label);
  if (value.link === "data")
    return strong ? value.text.length >= 6 : isHardToGuess(value.text, label === "key" ? 20 : 12);
  return (
    strong && isHardToGuess(value.text, value.link === "stated" ? 10 : 16) && !/[a-z]{4}[-/.][a-z]{4}/.test(value.text)
  );
}

export function findLabelled(text: string, report: Report): void {
  for (const labels of LABELS) findAfter(labels, text, report);
}

function findAfter(labels: RegExp, text: string, report: Report): void {
  let from = 0;
  for (let found = matchAt(labels, text, from); found; found = matchAt(labels, text, from)) {
    from = endOf(found);
    const [word] = found;
    if (text[from] === "]" && isInMark(text, found.index)) continue;
    const [other, token, digits, code] = LABEL_KIND.exec(word) ?? [];
    if (code) findCodeNear(text, found.index, from, report);
    const rest = matchAt(LABEL_END, text, from);
    if (!rest) continue;
    const label = word.toLowerCase();
    const lead = before(text, found.index, 16);
    // Short labels also end ordinary words, such as "bypass" and "spin".
    if (/^(?:pass|p[iw]n?|si[gd]|otp)$/.test(word) && /[a-z]$/i.test(lead)) continue;
    const value = valueAfter(text, endOf(rest), label === "cookie");
    if (!value || isCode(value, text, found.index, !!token)) continue;
    const phrase =
      label === "passphrase" && before(text, value.start, 3).includes(":") && matchAt(PASSPHRASE, text, value.start);
    if (phrase && !/\b(?:the|for|to|your)\b/.test(phrase[0])) report(value.start, endOf(phrase), "password");
    let kind: string | undefined;
    if (!other) kind = isPassword(value, text, label) ? "password" : undefined;
    else if (token) kind = isToken(value, label, lead) ? (label === "key" ? "API key" : "token") : undefined;
    else if (label === "pin") kind = /^\d{4,8}$/.test(value.text) ? "PIN" : undefined;
    else if (digits) kind = /^\d{3,4}$/.test(value.text) ? "security code" : undefined;
    else if (isCodeParameter(value, lead)) kind = "one-time code";
    else if (/security.?$/i.test(lead) && /^\d{3}$/.test(value.text)) kind = "security code";
    if (!kind) continue;
    from = value.start + (matchAt(value.pattern, text, value.start)?.[0].length ?? 0);
    report(value.start, from, kind);
  }
}

/** An address writes a sentence with plus signs: "?text=Your+code+is+482913". */
export function findLabelledInQueries(text: string, report: Report): void {
  let from = 0;
  for (let plus = matchAt(FROM_PLUS, text, from); plus; plus = matchAt(FROM_PLUS, text, from)) {
    const start = Math.max(from, plus.index - 24);
    from = endOf(plus);
    const sentence = text.slice(start, from).replaceAll("+", " ");
    findLabelled(sentence, (first, last, kind) => report(start + first, start + last, kind));
  }
}

/** As in an OAuth redirect or an e-mailed link. */
function isCodeParameter(value: Value, lead: string): boolean {
  if (value.link !== "data" || !/(?:[?&#"']|(?:auth|oob|device|access|reset|confirmation)_?)$/i.test(lead))
    return false;
  return /^\d{6,8}$/.test(value.text) || isHardToGuess(value.text, 10);
}
