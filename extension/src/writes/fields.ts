// Flattens a request's values into named fields, and redacts a bounded number of them.
import type { WriteField } from "../protocol.gen";
import { kindOfName, words } from "../redact/field-names";
import type { KnownValues } from "../redact/known";
import { redactText } from "../redact/text";
import { type Entry, parseJson } from "./body";

const DEEPEST = 32;
const MOST_FIELDS = 300;
const LONGEST_NAME = 200;
const LONGEST_VALUE = 2000;
/** A GraphQL document may name its operation only after pages of fragments. */
const LONGEST_QUERY = 30_000;
const MOST_TEXT = 60_000;
/** A secret that a cut would split is still seen whole. */
const READ_PAST_CUT = 4000;
/** Names that only programs use, so the rules for a form's labels do not know them. */
const TOKEN =
  /(?:token|nonce|secret|signature|authorization|cookie|credentials?|session ?(?:id|key)|sesskey|\b(?:jwt|sid|auth))$|[cx]srf/i;

export interface Leaf extends WriteField {
  /** The last part of its name. */
  key: string;
  /** The kind of secret that its name, or that of something around it, stands for. */
  secret: string | undefined;
}

const secretNamed = (name: string) => kindOfName(name) ?? (TOKEN.test(words(name.slice(-80))) ? "token" : undefined);

export function flatten(entries: Entry[]): Leaf[] {
  const leaves: Leaf[] = [];
  const walk = (name: string, key: string, given: unknown, secret: string | undefined, depth: number): void => {
    const value = (typeof given === "string" && parseJson(given)) || given;
    if (typeof value !== "object" || value === null) {
      const plain = value === "" || value === null || typeof value === "boolean";
      leaves.push({ name, key, value: String(value), secret: plain ? undefined : secret });
      return;
    }
    const members = Object.entries(value);
    const list = Array.isArray(value);
    if (members.length === 0 || depth > DEEPEST) {
      // What lies too deep is never taken for a repeat.
      if (members.length > 0) leaves.push({ name, key, value: String(Math.random()), secret: "nested data" });
      else if (name) leaves.push({ name, key, value: list ? "[]" : "{}", secret: undefined });
      return;
    }
    // A form is often sent as a list of {name, value}.
    const label = members.find(([member]) => /^(?:name|key|field|id)$/.test(member))?.[1];
    const start = name.slice(0, LONGEST_NAME + READ_PAST_CUT);
    for (const [member, inner] of members) {
      if (list) walk(`${start}[${member}]`, key, inner, secret, depth + 1);
      else {
        const named = secretNamed(member === "value" && typeof label === "string" ? label : member);
        walk(name ? `${start}.${member}` : member, member, inner, named ?? secret, depth + 1);
      }
    }
  };
  for (const [name, value] of entries) {
    const key = /[^[\].]*(?=[[\]]*$)/.exec(name.slice(-80))?.[0] ?? "";
    walk(name, key, value, secretNamed(key) ?? secretNamed(name), 0);
  }
  return leaves;
}

/** `cut` is true if some fields were left out. */
export function redactFields(leaves: Leaf[], known: KnownValues): { fields: WriteField[]; cut: boolean } {
  const show = (text: string, longest: number) => {
    const redacted = redactText(text.slice(0, longest + READ_PAST_CUT), known);
    const whole = redacted.length <= longest && text.length <= longest + READ_PAST_CUT;
    return (whole ? redacted : `${redacted.slice(0, longest)}…`).toWellFormed();
  };
  const fields: WriteField[] = [];
  let room = MOST_TEXT;
  for (const { name, key, value, secret } of leaves) {
    if (fields.length === MOST_FIELDS || room < 0) break;
    const longest = key === "query" ? LONGEST_QUERY : LONGEST_VALUE;
    const field = { name: show(name, LONGEST_NAME), value: secret ? `[redacted ${secret}]` : show(value, longest) };
    room -= field.name.length + field.value.length;
    fields.push(field);
  }
  return { fields, cut: fields.length < leaves.length };
}
