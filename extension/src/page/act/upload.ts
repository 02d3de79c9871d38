// Gives files to a file field: the one that was named, or the one whose chooser the named control opens.

import { Refusal } from "../../channel";
import { bytesOf } from "../../pixels/paint";
import type { Chunk, FileInfo } from "../../protocol.gen";
import { within } from "../../wait";
import { announceEdit } from "./edit";
import { activatedBy } from "./facts";

const isFileInput = (target: unknown): target is HTMLInputElement =>
  target instanceof HTMLInputElement && target.type === "file";

/** The file input that an element is, or labels. */
export function ownFileInput(element: Element): HTMLInputElement | undefined {
  const own = activatedBy(element);
  return isFileInput(own) ? own : undefined;
}

let opened: Promise<HTMLInputElement> | undefined;
let listening = new AbortController();

/** Notes the first file input that opens its chooser after a click on `element`, and keeps the chooser shut. */
export function expectChooser(element: Element, until: AbortSignal): void {
  const { promise, resolve } = Promise.withResolvers<HTMLInputElement>();
  opened = promise;
  listening = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([until, listening.signal]) };
  const onClick = (event: Event) => {
    const [target] = event.composedPath();
    if (!isFileInput(target)) return;
    event.preventDefault();
    resolve(target);
  };
  for (const root of new Set([window, element.getRootNode()])) root.addEventListener("click", onClick, options);
  // Only the debugger sees an input that is not in the document. The worker's choosers.ts sends this event.
  const onChooser = ({ submitter }: SubmitEvent) => isFileInput(submitter) && resolve(submitter);
  addEventListener("bridge-chooser", (event) => onChooser(event as SubmitEvent), options);
}

/** The input that `expectChooser` waits for. */
export async function openedFileInput(ms: number): Promise<HTMLInputElement> {
  const input = opened && (await within(ms, opened));
  opened = undefined;
  listening.abort();
  if (input) return input;
  throw new Refusal(
    "not_file",
    "it was clicked, but opened no file chooser that Bridge could fill; use the file field's own ref, or call browser_takeover so that the owner picks the file",
  );
}

let received: Uint8Array<ArrayBuffer>[][] = [];

/** Files come in pieces, since a message to the browser holds at most 1 MiB. */
export function receiveChunk({ first, file, data }: Chunk): void {
  if (first) received = [];
  received[file] = [...(received[file] ?? []), bytesOf(data)];
}

export function attachFiles(input: HTMLInputElement, files: FileInfo[]): void {
  if (files.length > 1 && !input.multiple) throw new Refusal("bad_value", "it takes one file; give one path");
  const transfer = new DataTransfer();
  for (const [index, { name, type, size }] of files.entries()) {
    const file = new File(received[index] ?? [], name, { type });
    if (file.size !== size)
      throw new Refusal("stale", "the page changed while the file was on its way; upload it again");
    transfer.items.add(file);
  }
  received = [];
  input.files = transfer.files;
  announceEdit(input);
}
