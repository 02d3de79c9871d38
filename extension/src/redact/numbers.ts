// Card numbers and IBANs: the secrets that prove themselves by a checksum.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { before, endOf, matchAt, type Report } from "./span";
import { CARD } from "./words";

const RUN_START = /\d\d\d\d(?<!\d{5})(?:[.+-]| - |[ \x00-\x1f]{1,4})?\d\d\d(?:(?:[.+-]| - |[ \x00-\x1f]{1,4})?\d){6}/g;
// A pattern that repeats a group without limit overflows the engine's stack.
const RUN_PIECE = /(?:(?:[.+-]| - |[ \x00-\x1f]{1,4})?\d){1,1000}/y;
const ISSUER =
  /^(?:4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2(?:2|[3-6]|7))\d{14}|3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11,13}|35\d{14,17}|6\d{15,18}|8[12]\d{14})$/;
const MAJOR_ISSUER = /^(?:(?:4\d|5[1-5]|6[025])\d{14}|3[47]\d{13})$/;
const CARD_LABEL = new RegExp(`${CARD}|visa|amex`, "i");
const GROUPING = /^(?:\d+|4 4 4 [1-4]|4 4 4 4 [1-3]|4 6 [45]|4 3 3 3|8 8)$/;
const ORDINARY_LABEL =
  /(?:order|invoice|tracking|shipment|parcel|ticket|serial|isbn|ean|imei|sku|bestell|commande|pedido)[a-z]*(?: ?(?:number|no\.?|id|nr\.?))?\W{0,4}$/i;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let i = 0; i < digits.length; i++) {
    const digit = Number(digits[digits.length - 1 - i]) * (1 + (i % 2));
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 === 0;
}

/** Whether the digits from `start` to `end` are only a part of an identifier, a decimal or a phone number. */
function isFragment(text: string, start: number, end: number): boolean {
  const lead = before(text, start, 24);
  return (
    /(?:\d[.,-]|[\da-f]{4}-|(?:^|\s)\+|\d[a-f]{1,8})$/i.test(lead) ||
    /^(?:[a-f]{1,8}\d|-[\da-f]{4})/i.test(text.slice(end, end + 9)) ||
    ORDINARY_LABEL.test(lead)
  );
}

/** Each stretch of thirteen or more digits, in one piece or in groups. */
function* digitRuns(text: string) {
  let end = 0;
  for (let start = matchAt(RUN_START, text, end); start; start = matchAt(RUN_START, text, end)) {
    for (let piece: RegExpExecArray | null = start; piece; piece = matchAt(RUN_PIECE, text, end)) end = endOf(piece);
    yield { index: start.index, text: text.slice(start.index, end) };
  }
}

export function findCards(text: string, report: Report): void {
  for (const run of digitRuns(text)) {
    // A number may be followed by its expiry or by another card, so try each group as the first.
    const groups = [...run.text.matchAll(/\d+/g)];
    for (let first = 0; first < groups.length; first++) {
      const start = run.index + (groups[first]?.index ?? 0);
      let digits = "";
      let shape = "";
      for (const group of groups.slice(first, first + 5)) {
        digits += group[0];
        shape += (shape && " ") + group[0].length;
        if (digits.length > 19) break;
        if (!ISSUER.test(digits) || !GROUPING.test(shape) || !passesLuhn(digits)) continue;
        const end = run.index + endOf(group);
        if (isFragment(text, start, end)) continue;
        // One row of figures in ten passes the checksum, so groups in separate records need more to go on.
        const alone = end - start === run.text.length && MAJOR_ISSUER.test(digits);
        const apart = /[\x00-\x1f]/.test(text.slice(start, end));
        if (!apart || alone || CARD_LABEL.test(before(text, start, 40))) report(start, end, "card number");
      }
    }
  }
}

// The length of each country's IBAN.
const IBAN_LENGTHS =
  "NO15 BE16 DK18 FI18 FK18 FO18 GL18 NL18 SD18 MK19 SI19 AT20 BA20 EE20 KZ20 LT20 LU20 MN20 XK20 CH21 HR21 LI21 LV21 " +
  "BG22 BH22 CR22 DE22 GB22 GE22 IE22 ME22 RS22 VA22 AE23 GI23 IL23 IQ23 OM23 SO23 TL23 AD24 CZ24 ES24 MD24 PK24 RO24 " +
  "SA24 SE24 SK24 TN24 VG24 LY25 PT25 ST25 IS26 TR26 BI27 DJ27 FR27 GR27 IT27 MC27 MR27 SM27 AL28 AZ28 BY28 CY28 DO28 " +
  "GT28 HN28 HU28 LB28 NI28 PL28 SV28 BR29 EG29 PS29 QA29 UA29 JO30 KW30 MU30 YE30 MT31 SC31 LC32 RU33";
// It starts at the check digits, because digits are rarer than letters.
const IBAN_CHECK_DIGITS = /\d\d(?<=(?:^|[^A-Za-z\d])[A-Za-z]{2} ?\d\d)(?=(?:[ .+\x00-\x1f-]{0,3}[A-Za-z\d]){11})/g;
const IBAN_CHARACTER = /[ .+\x00-\x1f-]{0,3}([A-Za-z\d])/y;
const UUID_PART = /^[\da-f]{4}-[a-f]{2}\d\d|[\da-f]{8}-[\da-f]{4}-/i;

export function findIbans(text: string, report: Report): void {
  for (const check of text.matchAll(IBAN_CHECK_DIGITS)) {
    const start = check.index - (text[check.index - 1] === " " ? 3 : 2);
    const country = text.slice(start, start + 2);
    const listed = IBAN_LENGTHS.indexOf(country.toUpperCase());
    if (listed < 0) continue;
    const length = Number(IBAN_LENGTHS.slice(listed + 2, listed + 4)) - 4;
    let account = "";
    let end = endOf(check);
    while (account.length < length) {
      const next = matchAt(IBAN_CHARACTER, text, end);
      if (!next) break;
      account += next[1];
      end = endOf(next);
    }
    // Prose such as "at 10 the next morning" would pass the checksum once in 97 times.
    if (account.length < length || account.replace(/\D/g, "").length < 6) continue;
    if (country !== country.toUpperCase() && /[ A-Z]/.test(text.slice(start, check.index))) continue;
    if (/[A-Za-z\d]/.test(text[end] ?? "") && /^[\da-f]+$/i.test(country + account + text[end])) continue;
    if (UUID_PART.test(text.slice(Math.max(0, start - 5), start + 14))) continue;
    let remainder = 0;
    for (const char of account + country + check[0]) {
      const value = Number.parseInt(char, 36);
      remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
    }
    if (remainder === 1) report(start, end, "bank account");
  }
}
