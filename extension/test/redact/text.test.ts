// These also run in WebKit, where only `test`, `equal` and `ok` stand in for Node's modules.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { KnownValues } from "../../src/redact/known";
import { redactText } from "../../src/redact/text";
import cases from "./cases.txt";
import { BASE62, DIGITS, fullWidth, HEX, inFours, Maker, makers } from "./made-up";

const PLANTED = /«[^»]*»/g;
const unmarked = (text: string) => text.replace(/[«»]/g, "");
const blackedOut = (text: string) => redactText(text).replace(/\[redacted [\w -]+\]/g, "█");

test("each listed case loses its secrets and nothing else", () => {
  const m = new Maker(1);
  const filling: Record<string, string> = {
    "¶": "\n",
    "→": "\t",
    "{card}": m.card(),
    "{password}": m.password(),
    "{key}": m.apiKey(),
    "{hex}": m.text(HEX, 32),
    "{jwt}": m.webToken(),
    "{random}": m.text(BASE62, 40),
  };
  const lines = cases.split(/\r?\n/).filter((line) => /^[^#]/.test(line));
  ok(lines.length > 90, `only ${lines.length} cases were read`);
  const faults = lines.flatMap((line) => {
    const marked = line.replace(/^§ /, "").replace(/[¶→]|\{\w+\}/g, (name) => filling[name] ?? name);
    const got = blackedOut(unmarked(marked));
    return got === marked.replace(PLANTED, "█") ? [] : `${line}\n  became ${JSON.stringify(got)}`;
  });
  ok(faults.length === 0, faults.join("\n"));
});

test("a private key goes, however its lines are joined", () => {
  const { whole, lines } = new Maker(2).privateKey();
  for (const lineBreak of ["\n", "\r\n", " ", "\\n", "\n\t\n"]) {
    const got = redactText(`Before\n${whole.replaceAll("\n", lineBreak)}\nAfter`);
    ok(got.endsWith("-----\nAfter") && !lines.some((line) => got.includes(line.slice(0, 8))), got);
  }
});

test("a known value goes in each spelling", () => {
  for (const [value, kind, marked] of [
    ["tr0ub& dor", "password", "«tr0ub& dor» ?q=«tr0ub%26+dor» ?q=«tr0ub%26%20dor» «TR0UB& DOR» «dHIwdWImIGRvcg»=="],
    [`mot"d'été9`, "password", `{"x":"«mot\\"d'été9»"} ?q=«mot%22d%27%C3%A9t%C3%A99»`],
    ["sunshine", "password", "You typed «sunshine». Sunshines and moonshine stay."],
    ["password", "password", "Forgot password?"],
    ["482913", "one-time code", "«482 913» «482913» 14829130"],
    ["737", "security code", "Sent «737», for $737 or 737.50 or 17370"],
    ["2029", "card expiry", "Plans for 2029"],
  ] as const) {
    const known = new KnownValues();
    known.add({ value, kind });
    equal(redactText(unmarked(marked), known), marked.replace(PLANTED, `[redacted ${kind}]`));
  }
});

test("invisible characters and wide digits hide no secret", () => {
  for (const m of makers(100)) {
    const gap = m.pick("", " ", "-", "\u00a0", "\u2009", "\u2011");
    const secret = m.pick(inFours(m.card(), gap), inFours(m.iban(), gap), m.apiKey(), m.webToken());
    const disguised = [...secret].map((char, at) => {
      const invisible = at > 0 && m.below(8) === 0 ? m.pick("\u200b", "\u200d", "\u00ad", "\u2060", "\ufeff") : "";
      return invisible + (/\d/.test(char) && m.below(4) === 0 ? fullWidth(char) : char);
    });
    const [lead, tail] = [m.pick("", "See ", "😀 (", "番号", "a\n"), m.pick("", " now", ").", "です", "\tb")];
    equal(blackedOut(lead + disguised.join("") + tail), `${lead}█${tail}`);
  }
});

test("ordinary numbers, hashes and ids stay", () => {
  for (const m of makers(100)) {
    const n = (length: number) => m.text(DIGITS, length);
    const h = (length: number) => m.text(HEX, length);
    const value = () =>
      m.pick(
        `Order ${n(3)}-${n(7)}-${n(7)}`,
        `Invoice no. ${n(16)}`,
        `on 20${n(2)}-0${1 + m.below(9)}-1${n(1)}`,
        `$${n(1)},${n(3)}.${n(2)}`,
        `tel +1 ${n(3)} ${n(3)} ${n(4)}`,
        `commit ${h(40)}`,
        `sha256 ${h(64)}`,
        `at 17${n(11)}`,
        `id ${h(8)}-${h(4)}-4${h(3)}-a${h(3)}-${h(12)}`,
      );
    const page = Array.from({ length: 200 }, () => value() + m.pick(" ", "\n", ", ", "\t")).join("");
    const got = redactText(page);
    const at = got.indexOf("[redacted");
    ok(got === page, `ate ordinary text: ${page.slice(Math.max(0, at - 40), at + 60)}`);
  }
});

test("the separators of records never change", () => {
  const made = new Maker(3);
  const key = made.privateKey().whole;
  const pieces = [
    ...["\n", "\t", "\r", "\x00", "\x1f", " ", "\u200b", "%0A", "%20", "password", "code", "verification code"],
    ...["cookie", ":", "=", '"', "4242", "482913", "a=b", "😀", "https://a:b", "@"],
    ...[made.card(), made.iban(), made.apiKey(), key.slice(0, 60), key],
  ];
  const separators = (text: string) => text.replace(/[^\x00-\x1f]/g, "");
  for (const m of makers(100)) {
    const text = Array.from({ length: 20 + m.below(181) }, () => m.pick(...pieces)).join("");
    equal(separators(redactText(text)), separators(text), JSON.stringify(text));
  }
});

// A rule that took quadratic time would need minutes for half a megabyte.
test("repetitive text is read to its end in linear time", () => {
  const card = new Maker(4).card();
  for (const unit of [
    ...["a", "1", "1 ", "4242 ", "aB3", " ", "@", "://a", "%25", "\u200b", "code ", "password", "password="],
    ...["key=a.", "token:'", "cookie: ", "eyJaaaaaaaaaaaaaaaa.", "aB3aaaaaaaaaaaaaaa/", "sk-", "DE12 "],
    ...["PRIVATE KEY-----", "PRIVATE KEY----- "],
    ...[
      "copy it now ",
      "your token:\n",
      "seed phrase otter ",
      "$6$",
      "salt",
      "ssn 1",
      "security question your ",
      "password=aB",
    ],
  ]) {
    const started = performance.now();
    const tail = redactText(`${"".padEnd(5e5, unit)}\n-, ${card}`).slice(-40);
    ok(tail.endsWith(", [redacted card number]"), `after many of ${unit}: ${tail}`);
    ok(performance.now() - started < 30_000, `many of ${unit} took too long`);
  }
  // A document may hold eight million characters.
  equal(redactText(`${"1".repeat(8e6)} ${card}`).slice(-24), "1 [redacted card number]");
});

test("identity numbers, which an agent may type, push no password out of the known values", () => {
  const known = new KnownValues();
  known.add({ value: "moonbeam", kind: "password" });
  for (let n = 1000; n < 1500; n++) known.add({ value: `900-55-${n}`, kind: "identity number" });
  equal(redactText("moonbeam 900-55-1499", known), "[redacted password] [redacted identity number]");
  equal(known.list().length, 201);
});
