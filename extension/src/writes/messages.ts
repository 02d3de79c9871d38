// What the wrappers in a page's own world, the page script and the worker tell each other about writes.
import type { WriteVia } from "../protocol.gen";

/** No more of a body than this is read. */
export const LONGEST_BODY = 1 << 20;
/** After the guard is lost, writes fail until this long after the last action. */
export const FAILING_MS = 30_000;

/** A body, not yet redacted. */
export interface Payload {
  size: number;
  /** Its start as UTF-8. It is missing if the body cannot be read. */
  text?: string;
  /** A form's values, in place of the text. */
  entries?: [name: string, value: string][];
  /** Tells apart bytes that make the same text. */
  checksum?: number;
}

/** A request or socket message, not yet redacted. */
export interface Outgoing {
  via: WriteVia;
  method: string;
  url: string;
  /** Those of HEADERS that it has. */
  headers: Record<string, string>;
  payload?: Payload;
}

export const HEADERS = ["content-type", "x-http-method-override", "x-http-method", "x-method-override"];

/** `age` is the time since the chain of timers that led to it began. */
export interface PageWrite {
  number: number;
  outgoing: Outgoing;
  age: number;
  waits: boolean;
}

export interface GuardState {
  /** "lost" fails writes for `ms` if they were being held, and "fail" does so in any case. */
  mode: "off" | "report" | "hold" | "lost" | "fail";
  /** What is left of FAILING_MS. */
  ms?: number;
  /** True if the debugger sees what the wrappers leave alone. */
  backstop?: boolean;
}

interface Messages {
  /** From the wrappers. */
  started: null;
  write: PageWrite;
  gone: number;
  /** How many writes have yet to be told, since their bodies are being read. */
  reading: number;
  /** To the wrappers. */
  present: null;
  state: GuardState;
  verdict: { number: number; send: boolean };
}

// The page may replace these later.
const { parse, stringify } = JSON;

/** Reports whether the other world heard. The detail is a string, since Firefox shares no objects between worlds. */
export function tell<Name extends keyof Messages>(name: Name, body: Messages[Name]): boolean {
  return !dispatchEvent(new CustomEvent(`bridge-${name}`, { detail: stringify(body), cancelable: true }));
}

export function hear<Name extends keyof Messages>(
  name: Name,
  handle: (body: Messages[Name]) => void,
  signal?: AbortSignal,
): void {
  const listener = (event: Event) => {
    event.preventDefault();
    handle(parse((event as CustomEvent<string>).detail));
  };
  addEventListener(`bridge-${name}`, listener, { signal });
}

export const isRead = (method: string) => /^(?:GET|HEAD|OPTIONS)$/.test(method);

/** False for a read with no parameters. */
export const carriesData = (method: string, url: string) => !isRead(method) || /^[^#]*\?[^#]/.test(url);

export const describeFile = (name: string, size: number) => `${name} (a file of ${size} bytes)`;

/** `bytes` is the whole body, or its start. */
export function payloadOfBytes(bytes: Uint8Array, size = bytes.length): Payload {
  const start = bytes.subarray(0, LONGEST_BODY);
  let checksum = 0;
  for (const byte of start) checksum = Math.imul(checksum ^ byte, 0x01000193) + 1;
  return { size, text: new TextDecoder().decode(start), checksum };
}
