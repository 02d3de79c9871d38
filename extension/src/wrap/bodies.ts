// Copies and reads the bodies that a page sends.
import { describeFile, HEADERS, LONGEST_BODY, type Payload, payloadOfBytes } from "../writes/messages";

/** Unlike instanceof, this also knows an object from another frame. */
export function is<T>(value: unknown, type: { name: string; prototype: T }): value is T {
  return Object.prototype.toString.call(value) === `[object ${type.name}]`;
}

const isBlob = (value: unknown): value is Blob => is(value, Blob) || is(value, File);

function bytesOf(body: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(body)) return new Uint8Array(body.buffer, body.byteOffset, body.byteLength);
  return is(body, ArrayBuffer) ? new Uint8Array(body) : undefined;
}

/** The body as it is now: the page may use its buffer or form again while the write is held. */
export function snapshot(body: unknown): unknown {
  if (is(body, URLSearchParams)) return new URLSearchParams(body);
  if (!is(body, FormData)) return bytesOf(body)?.slice() ?? body;
  const copy = new FormData();
  for (const [name, value] of body) copy.append(name, value);
  return copy;
}

export async function payloadOfBlob(blob: Blob): Promise<Payload> {
  return payloadOfBytes(new Uint8Array(await blob.slice(0, LONGEST_BODY).arrayBuffer()), blob.size);
}

function payloadOfForm(form: FormData): Payload {
  let [size, checksum] = [0, 0];
  const entries = [...form].map(([name, value]): [string, string] => {
    if (typeof value === "string") {
      size += value.length;
      return [name, value.slice(0, LONGEST_BODY)];
    }
    size += value.size;
    // A file is not read, so a form with one is like no other.
    if (value.size > 0) checksum = Math.random();
    return [name, value.name && describeFile(value.name, value.size)];
  });
  return { size, entries, checksum };
}

export function payloadOf(body: unknown): Payload | Promise<Payload> | undefined {
  if (body === undefined || body === null) return undefined;
  if (isBlob(body)) return payloadOfBlob(body);
  if (is(body, FormData)) return payloadOfForm(body);
  if (is(body, ReadableStream)) return { size: 0 };
  const bytes = bytesOf(body);
  if (bytes) return payloadOfBytes(bytes);
  const text = body instanceof Document ? new XMLSerializer().serializeToString(body) : String(body);
  return { size: new TextEncoder().encode(text).length, text: text.slice(0, LONGEST_BODY) };
}

/** The headers that say how to read a request, with the type that the browser gives `body` by default. */
export function headersOf(headers: Headers, body: unknown): Record<string, string> {
  const chosen = Object.fromEntries([...headers].filter(([name]) => HEADERS.includes(name)));
  if (is(body, URLSearchParams)) chosen["content-type"] ??= "application/x-www-form-urlencoded";
  if (isBlob(body)) chosen["content-type"] ??= body.type;
  return chosen;
}

/** The address that the browser would use now, or "" if there is none. */
export function resolve(address: unknown): string {
  try {
    return new URL(String(address), document.baseURI).href;
  } catch {
    return "";
  }
}
