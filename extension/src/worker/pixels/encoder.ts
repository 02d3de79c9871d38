// The channel to the mirror's encoder, which exists only while somebody watches.

import { Channel } from "../../channel";
import { encoderPort } from "../../pixels/encoder-protocol";
import type { Shot } from "../../pixels/paint";
import type { Patch } from "../../protocol.gen";
import { ignore, within } from "../../wait";

const TIMEOUT_MS = 15_000;

/** Each viewer, with the way to abandon the frame that is being encoded for it. */
const viewers = new Map<string, (() => void) | undefined>();
let ready = Promise.withResolvers<void>();
/** Tells the current encoder's notice from a late one of the encoder before it. */
let name = "";
let channel: Channel | undefined;
/** Opening and closing the encoder's document, in order. */
let queue: Promise<unknown> = Promise.resolve();

async function open(): Promise<void> {
  // A worker that was stopped leaves its document behind.
  await chrome.offscreen.closeDocument().catch(ignore);
  ready = Promise.withResolvers();
  name = crypto.randomUUID();
  channel ??= new Channel(encoderPort(), (_notice, sender) => sender === name && ready.resolve());
  const justification = "Encodes the live mirror of a tab that its owner attached.";
  await chrome.offscreen.createDocument({ url: `offscreen.html?${name}`, reasons: ["WORKERS"], justification });
}

export function addViewer(viewer: string): void {
  if (viewers.set(viewer, undefined).size === 1) queue = queue.then(open, open);
}

export function removeViewer(viewer: string): void {
  viewers.get(viewer)?.();
  channel?.notify("forget", { viewer });
  if (!viewers.delete(viewer) || viewers.size > 0) return;
  queue = queue.then(() => chrome.offscreen.closeDocument()).catch(ignore);
}

/** What `viewer` needs to show `shot`, or undefined if it shows that already or has left. */
export function encode(viewer: string, shot: Shot): Promise<Patch | undefined> {
  const encoded = Promise.withResolvers<Patch | undefined>();
  viewers.set(viewer, () => encoded.resolve(undefined));
  queue
    .then(() => ready.promise)
    .then(() => (viewers.has(viewer) ? channel?.call<Patch>("encode", { viewer, shot }) : undefined))
    .then(encoded.resolve, encoded.reject);
  return within(TIMEOUT_MS, encoded.promise, () => {
    throw new Error("the mirror's encoder does not answer");
  });
}
