// These also run in WebKit, where only `test`, `equal` and `ok` stand in for Node's modules.
import { equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { KnownValues } from "../../src/redact/known";
import { redactText } from "../../src/redact/text";
import { BASE62, base64, base64Url, fullWidth, HEX, inFours, type Maker, makers } from "./made-up";

/** Checks that no part of a secret survives, that the text's end does, and that redacting again changes nothing. */
function check(text: string, secrets: string[], knownValue = ""): void {
  const known = new KnownValues();
  known.add({ value: knownValue, kind: "password" });
  const once = redactText(`${text}\n-, the end`, known);
  const story = JSON.stringify({ knownValue, text, once });
  ok(once.endsWith("the end"), story);
  for (const secret of secrets) ok(!once.includes(secret.slice(0, 6)) && !once.includes(secret.slice(-6)), story);
  equal(redactText(once, known), once, story);
}

/** A text with a place for a secret at "«»", and that secret. */
function setting(m: Maker): [form: string, secret: string] {
  switch (m.below(6)) {
    case 0:
      return [
        m.pick("«»", "See «».", '{"a":["«»"]}', "https://a.test/?q=«»&page=2", "（«»）です", "a\t«»\tb"),
        m.pick(m.card(), m.iban(), m.apiKey(), m.webToken()),
      ];
    case 1:
      return [
        m.pick("Card «» exp", "Karte\n«»"),
        inFours(m.pick(m.card(), m.iban()), m.pick(" ", "-", "\n", "\t", "\u00a0")),
      ];
    case 2:
      return [
        m.pick(
          ...["Password: «»", "PASSWORD\t«»", "Mot de passe : «»", "密码：«»", '{"password":"«»"}', "db_password='«»'"],
          ...['"{\\"password\\":\\"«»\\"}"', "https://ann:«»@a.test/", "/login?user=ann&password=«»&next=1"],
        ),
        m.password(),
      ];
    case 3:
      return [
        m.pick(
          ...["Authorization: Bearer «»", "Cookie: a=1; sid=«»", '"api_key": "«»"', "/cb#access_token=«»"],
          ...["/cb?code=«»&state=1", "/go?next=%2Fcb%3Ftoken%3D«»", "client_secret=«»"],
        ),
        `7${m.text(HEX, 23)}`,
      ];
    default:
      return [
        m.pick(
          "Your verification code is «».",
          "«» is your Acme code",
          "Bestätigungscode\n«»",
          "?text=Your+code+is+«»",
        ),
        m.code(),
      ];
  }
}

/** Writes some letters and digits in another way that reads the same. */
function disguise(m: Maker, secret: string): string {
  const way = m.below(5);
  return secret.replace(/(?!^)[A-Za-z\d]/g, (char) => {
    if (way === 0 || m.below(3) > 0) return char;
    if (way === 1) return m.pick("\u200b", "\u00ad", "\u2060\u200d") + char;
    if (way === 2) return fullWidth(char);
    const hex = char.charCodeAt(0).toString(16);
    return m.pick(`%${hex}`, `%${hex.toUpperCase()}`, `%25${hex.toUpperCase()}`);
  });
}

test("planted secrets go", () => {
  for (const m of makers(1000)) {
    let text = "";
    const secrets = Array.from({ length: 1 + m.below(4) }, () => {
      const [form, plain] = setting(m);
      const secret = disguise(m, plain);
      text += form.replace("«»", () => secret) + m.pick("\n", "\r\n", "\n\t");
      return secret;
    });
    check(text, secrets);
  }
});

const hexOf = (char: string, width: number) => char.charCodeAt(0).toString(16).padStart(width, "0");
const escaped = (text: string, chars: RegExp) => text.replace(chars, (char) => `\\u${hexOf(char, 4)}`);
const percent = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${hexOf(char, 2).toUpperCase()}`);
const inQuery = (text: string) => percent(text).replaceAll("%20", "+");
const inPath = (text: string) => percent(text).replace(/%(?:24|26|2B)/g, decodeURIComponent);

test("a field's value goes wherever a page repeats it", () => {
  for (const m of makers(500)) {
    let value = `q${m.text(BASE62, 6)}`;
    for (let left = 1 + m.below(6); left > 0; left--)
      value += m.pick(..." &/+%<\"'\\?~!*($é密😀") + m.text("ghjk", m.below(3));
    value += `${m.text("ghjk", 5)}7`;
    const json = JSON.stringify(value).slice(1, -1);
    const ascii = escaped(json, /[^ -~]/g);
    const spelled = m.pick(
      ...[value, value.toUpperCase(), inQuery(value), inPath(value), inQuery(inQuery(value))],
      // As JavaScript, Go, Python and PHP write JSON.
      ...[json, escaped(json, /[<>&]/g), ascii, ascii.replaceAll("/", "\\/")],
      ...[base64(value), base64Url(value)],
    );
    const text = m.pick("", "You typed ", "?q=", '{"a":"', "x") + spelled + m.pick("", ".", "&b", '"}', "==");
    check(text, [spelled], value);
  }
});
