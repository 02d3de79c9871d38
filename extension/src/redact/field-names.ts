// Tells from a field's name, label or placeholder whether it is for a secret.
import { anyOf } from "./span";
import { IDENTITY } from "./values";
import { CARD, CARD_CODE, IDENTITY_NUMBER, ONE_TIME_CODE, PASSWORD, SECURITY_ANSWER } from "./words";

// The first kind that matches wins.
const NAMES: [kind: string, source: string][] = [
  [
    "security code",
    anyOf(String.raw`\b(?:${CARD_CODE}|csc|cvn|cvd|ccv)\b|card (?:security|verification|code)|^security code|prüf(?:nummer|ziffer)
      cryptogramme|安全[码碼]|セキュリティコード|보안 ?코드`),
  ],
  ["one-time code", anyOf(ONE_TIME_CODE, String.raw`\b(?:2fa|mfa|m?tan|one ?time ?code)\b|two factor|einmalpass`)],
  [
    "password",
    anyOf(PASSWORD, String.raw`^(?:(?:user|new|old|login|confirm) )?(?:pass|pw)\d?$|(?:seed|recovery) phrase`),
  ],
  ["PIN", String.raw`\bpin\b(?! ?code)|geheimzahl|code secret|пин-?код`],
  ["security answer", anyOf(SECURITY_ANSWER, "answer to (?:your |the )?(?:security|secret) question")],
  [IDENTITY, String.raw`${IDENTITY_NUMBER}(?: ?\(.*\))?\W*$`],
  [
    "card expiry",
    anyOf(String.raw`${CARD}.{0,12}(?:\bexp|valid)|\bexp(?:iry|iration)? ?(?:month|year|mm|yy)|^(?:exp|expiry)$|valid thru
      (?<![\w/.-] ?)(?:mm|мм) ?/ ?(?:yy|jj|aa|гг)+(?! ?/)`),
  ],
  [
    "card number",
    anyOf(String.raw`\b(?:card|cc) ?(?:number|num|no|nr|#)(?![a-z])|(?:credit|debit|payment) ?card(?: ?number)?\W*$|^(?:pan|card|cc)$
      karten ?(?:nummer|nr)|kaartnummer|kortnummer|n(?:[uú]m[eé]ro|°|º) (?:d[a-z]{1,4} )?(?:la )?${CARD}|numer karty|kart numaras
      номер карт|卡[号號]|カード番号|카드 ?번호|رقم البطاقة`),
  ],
  [
    "bank account",
    anyOf(String.raw`\b(?:iban|bban|clabe|rib)\b|\b(?:account|acct|routing) ?(?:number|num|no|nr)\b|bank ?account\W*$|sort code
      konto ?(?:nummer|nr)|rekeningnummer|n[uú]m[eé]ro d[aei] (?:compte|cuenta|cont[ao])|numer (?:konta|rachunku)
      номер сч[её]та|银行账[号户]|銀行帳[號戶]|口座番号|계좌 ?번호`),
  ],
  [
    "API key",
    String.raw`\b(?:api|secret|private|access) ?key\W*$|\b(?:api|access|auth|bearer|refresh) ?token\W*$|(?:^|client |api |app |webhook )secret\W*$`,
  ],
];

const PATTERNS = NAMES.map(([kind, source]) => ({ kind, pattern: new RegExp(source, "i") }));
// These speak of a secret without holding one.
const ABOUT_A_SECRET = /\b(?:search|filter|hint|holder|name on|length|policy)\b|e-?mail(?: address)?\W*$|user ?name/i;
// "Application password name" asks for a name, but "User name and password" does not.
const ITS_PROPERTY = new RegExp(
  String.raw`${PASSWORD}s? (?:name|label|title|description|notes?|expir[a-z]+|age|strength|history|rules?|prompt)\b|^(?:name|label|description) (?:of|for)\b`,
  "i",
);
const EXPIRY =
  /\bexp(?:ir|\b)|gültig|ablauf|caducidad|vencimiento|validade|scadenza|verval|срок действия|有效期|有効期限|유효 ?기간/i;

const judged = new Map<string, string | undefined>();

/** "cardNumber" and "card_number" both become "card number". */
export function words(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\s_[\].*:]+|(?<=[a-z])-(?=[a-z])/gi, " ")
    .trim();
}

export function kindOfName(name: string): string | undefined {
  // Rows of a table differ only in their numbers, so they share an answer.
  const key = name.slice(0, 160).replace(/(?<![a-z\d])\d+(?![a-z\d]|-digit)|\d+$/gi, "");
  if (key.length < 2) return undefined;
  if (!judged.has(key)) {
    if (judged.size > 5000) judged.clear();
    const text = words(key);
    const holdsNone = ABOUT_A_SECRET.test(text) || ITS_PROPERTY.test(text);
    judged.set(key, holdsNone ? undefined : PATTERNS.find(({ pattern }) => pattern.test(text))?.kind);
  }
  return judged.get(key);
}

/** Such a name means a card's expiry only beside a card's number. */
export function namesAnExpiry(name: string): boolean {
  return EXPIRY.test(words(name));
}

export function kindOfAutocomplete(tokens: string): string | undefined {
  if (/-password/i.test(tokens)) return "password";
  if (/one-time-code/i.test(tokens)) return "one-time code";
  if (/cc-number/i.test(tokens)) return "card number";
  if (/cc-csc/i.test(tokens)) return "security code";
  return /cc-exp/i.test(tokens) ? "card expiry" : undefined;
}
