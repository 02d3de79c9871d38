import assert from "node:assert/strict";
import { test } from "node:test";
import { KnownValues } from "../../src/redact/known";
import { describe } from "../../src/writes/describe";
import { LONGEST_BODY, type Outgoing, payloadOfBytes } from "../../src/writes/messages";

function sent(body: string | object, more: Partial<Outgoing> = {}, known = new KnownValues()) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const payload = { size: text.length, text: text.slice(0, LONGEST_BODY) };
  return describe({ via: "fetch", method: "POST", url: "https://a.test/x", headers: {}, payload, ...more }, known);
}

const linesOf = (...args: Parameters<typeof sent>) => sent(...args).fields.map(({ name, value }) => `${name}=${value}`);
const typed = (type: string) => ({ headers: { "content-type": type } });
const bytes = (...parts: (number[] | string)[]) => ({
  payload: payloadOfBytes(Buffer.concat(parts.map((part) => Buffer.from(part as string)))),
});

test("each kind of body becomes fields", () => {
  assert.deepEqual(linesOf({ a: { b: [{ c: 1 }, null] }, d: [] }), ["a.b[0].c=1", "a.b[1]=null", "d=[]"]);
  assert.deepEqual(linesOf('\ufeff{"a":1}'), ["a=1"]);
  assert.deepEqual(linesOf("a=Gr%C3%BC%C3%9Fe+x&b[c]=2"), ["a=Grüße x", "b[c]=2"]);
  assert.deepEqual(linesOf(`data=${encodeURIComponent('{"id":7}')}`), ["data.id=7"]);
  assert.deepEqual(linesOf("mutation { drop }", typed("application/graphql")), ["query=mutation { drop }"]);
  assert.deepEqual(linesOf('{"a":1}\n{"a":2}\n'), ["[0].a=1", "[1].a=2"]);
  assert.deepEqual(linesOf('42/chat,7["say",{"to":"}"}]'), ["[0]=say", "[1].to=}"]);
  assert.deepEqual(linesOf("", bytes([6, 0, 0, 0, 123, 0, 0], 'shell{"type":"run"}{"code":"ls"}')), [
    "[0].type=run",
    "[1].code=ls",
  ]);
  const part = (head: string, value: string) => `--B\r\nContent-Disposition: form-data; ${head}\r\n\r\n${value}\r\n`;
  const multipart = `${part('name="a"', "one\r\n\r\ntwo")}${part('name="f"; filename="x.txt"', "private")}--B--\r\n`;
  assert.deepEqual(linesOf(multipart, typed("multipart/form-data; boundary=B")), [
    "a=one\r\n\r\ntwo",
    "f=x.txt (a file of 7 bytes)",
  ]);
});

test("a body that has no fields says what it is", () => {
  assert.equal(sent("").body, "none");
  assert.deepEqual([sent("see [1] first").body, linesOf("see [1] first")], ["text", ["=see [1] first"]]);
  assert.equal(sent("", bytes([0, 1, 200])).body, "opaque");
  assert.equal(sent("", { payload: { size: 0 } }).body, "opaque");
});

test("secrets go by name, by shape and by known value, and their names stay", () => {
  const known = new KnownValues();
  known.add({ value: "plum-Otter-4417", kind: "password" });
  const body = {
    user: { password: { next: "abc" } },
    form: [{ name: "cvv", value: "123" }],
    csrfToken: "x1",
    memo: "pay with 4242 4242 4242 4242",
    echo: "it is plum-Otter-4417",
    nested: '{"pin":"9"}',
    title: "Tea",
  };
  const write = sent(body, { url: "https://u:p@a.test/x?_wpnonce=ab12&page=2#part" }, known);
  assert.doesNotMatch(
    JSON.stringify([write.url, write.query, write.fields]),
    /abc|123|x1|4242 4242|Otter|"9"|ab12|u:p/,
  );
  assert.equal(write.fields.at(-1)?.value, "Tea");
  assert.deepEqual(write.query, [
    { name: "_wpnonce", value: "[redacted token]" },
    { name: "page", value: "2" },
  ]);
});

test("a secret that a cut would split is still hidden", () => {
  assert.doesNotMatch(linesOf({ memo: `${"a ".repeat(994)}4242 4242 4242 4242` })[0] ?? "", /4242/);
});

test("an override names the method, but never makes a read of a write", () => {
  assert.equal(sent("_method=delete").method, "DELETE");
  assert.equal(sent("", { headers: { "x-http-method-override": "PUT" } }).method, "PUT");
  assert.equal(sent("_method=GET").method, "POST");
  assert.equal(sent("_method=PUT", { via: "socket", method: "" }).method, "");
});

test("heartbeats have one shape, and saves do not", () => {
  const beat = (n: number) => ({ seq: n, msg_id: `0a1b2c3d-${n}`, at: Date.now() + n, seen: new Date(Date.now() + n) });
  assert.equal(sent(beat(1)).shape, sent(beat(2)).shape);
  assert.equal(sent({ jsonrpc: "2.0", id: 1 }).shape, sent({ jsonrpc: "2.0", id: 2 }).shape);
  assert.equal(sent('421["ping"]').shape, sent('422["ping"]').shape);
  const long = "a".repeat(9000);
  for (const [one, other] of [
    [{ text: "a" }, { text: "b" }],
    [{ id: 1 }, { id: 2 }],
    [{ quantity: 1 }, { quantity: 2 }],
    [{ due: "2020-01-01T10:00:00Z" }, { due: "2020-01-02T10:00:00Z" }],
    [{ password: "a" }, { password: "b" }],
    [{ text: `${long}1` }, { text: `${long}2` }],
    ["1", "2"],
  ] as const) {
    assert.notEqual(sent(one).shape, sent(other).shape, JSON.stringify(one).slice(0, 50));
  }
  assert.notEqual(sent("", bytes([0, 200])).shape, sent("", bytes([0, 201])).shape);
});

test("any body gives a small description quickly", () => {
  const n = 50_000;
  const bodies = [
    "[".repeat(n) + "]".repeat(n),
    '{"'.repeat(n),
    `[${"1,".repeat(n)}1]`,
    "a=1&".repeat(n),
    "x".repeat(LONGEST_BODY * 2),
  ];
  for (const body of bodies) {
    const began = performance.now();
    assert.ok(JSON.stringify(sent(body)).length < 100_000);
    assert.ok(performance.now() - began < 10_000, body.slice(0, 10));
  }
  assert.equal(sent("a=1&".repeat(1000)).body, "large");
  assert.equal(sent("x".repeat(LONGEST_BODY + 1)).body, "large");
});
