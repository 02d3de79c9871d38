// Finds the values in a body: JSON, a form, multipart, or JSON inside a socket's framing.
import { describeFile, LONGEST_BODY, type Payload } from "./messages";

export type Entry = [name: string, value: unknown];

export interface Parsed {
  kind: "none" | "fields" | "text" | "opaque";
  entries: Entry[];
  /** What the body has besides its entries. */
  rest?: string;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these mark bytes that are not text
const BINARY = /[\x00-\x08\x0e-\x1f\ufffd]/;
const FORM = /^[\w.%[\]+$:-]+=[^&\s]*(?:&[^&\s]*)*$/;
/** Such as "42", "42/chat,7" or "3:::", before a socket's JSON. */
const SOCKET_PREFIX = /^(?:\d[\d:-]*(?:\/[^,]*,\d*)?|[a-z])$/;
const MOST_PIECES = 1000;

/** The object or array that `text` is, if it is one. */
export function parseJson(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** The end of the brackets that open at `start`, or of the first bytes that JSON cannot have. */
function endOfBrackets(text: string, start: number): number {
  let [depth, quoted] = [0, false];
  for (let at = start; at < text.length; at++) {
    const char = text[at] as string;
    if (char < "\t") return at + 1;
    if (char === '"') quoted = !quoted;
    else if (quoted) at += Number(char === "\\");
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return text.length;
}

/** Splits a text into the JSON values in it and the rest. */
function splitJson(text: string): { values: object[]; rest: string } {
  const opening = /\{\s*["}]|\[\s*["{[\d]|\[null/g;
  const values: object[] = [];
  let [rest, at] = ["", 0];
  for (let tries = 0, found = opening.exec(text); found && tries < MOST_PIECES; tries++, found = opening.exec(text)) {
    opening.lastIndex = endOfBrackets(text, found.index);
    const value = parseJson(text.slice(found.index, opening.lastIndex));
    if (!value) continue;
    values.push(value);
    rest += text.slice(at, found.index);
    at = opening.lastIndex;
  }
  return { values, rest: rest + text.slice(at) };
}

function parseMultipart(text: string, boundary: string): Entry[] {
  return text.split(`--${boundary}`).flatMap((part): Entry[] => {
    const split = part.indexOf("\r\n\r\n");
    if (split < 0) return [];
    const [head, value] = [part.slice(0, split), part.slice(split + 4).replace(/\r\n$/, "")];
    const file = /\bfilename="([^"]*)"/i.exec(head)?.[1];
    const name = /\bname="?([^";\r]*)/i.exec(head)?.[1] ?? "";
    // An empty file input is sent as a file with no name. A binary file's size is close, not exact.
    return [[name, file ? describeFile(file, value.length) : value]];
  });
}

export function parseBody(payload: Payload | undefined, type = ""): Parsed {
  if (payload?.entries) return { kind: "fields", entries: payload.entries, rest: String(payload.checksum) };
  if (!payload || payload.text === "") return { kind: "none", entries: [] };
  const { text } = payload;
  if (text === undefined) return { kind: "opaque", entries: [] };

  const boundary = /^multipart\/.*\bboundary="?([^";]+)/i.exec(type)?.[1];
  if (boundary)
    return { kind: "fields", entries: parseMultipart(text, boundary), rest: /filename="[^"]/.test(text) ? text : "" };
  if (/^application\/graphql\s*(?:;|$)/i.test(type)) return { kind: "fields", entries: [["query", text]] };
  const json = parseJson(text);
  if (json) return { kind: "fields", entries: [["", json]] };
  const binary = BINARY.test(text);
  if (!binary && (/x-www-form-urlencoded/i.test(type) || FORM.test(text)))
    return { kind: "fields", entries: [...new URLSearchParams(text)] };

  const { values, rest } = splitJson(text);
  const framing = !rest.trim() || SOCKET_PREFIX.test(rest);
  if (values.length > 0 && (binary || framing)) {
    const entries: Entry[] = [["", values.length === 1 ? values[0] : values]];
    // Binary framing holds lengths, which change with a counter. More than that is content.
    return { kind: "fields", entries, rest: rest.length > 128 ? String(payload.checksum) : "" };
  }
  // Half a JSON text would show its secrets without the names that mark them.
  const cutJson = payload.size > LONGEST_BODY && /^\s*[[{]/.test(text);
  if (binary || cutJson) return { kind: "opaque", entries: [], rest: `${payload.checksum} ${text}` };
  return { kind: "text", entries: [["", text]] };
}
