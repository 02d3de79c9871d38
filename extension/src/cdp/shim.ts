// Runs in a frame's isolated world before the page script, and gives it the extension API that it uses.
import { newPort } from "./port";

declare const bridgeToHost: (message: string) => void;

const closedRoots = new WeakMap<Element, ShadowRoot>();
/** Starts each message, since a document can have a second script before its first has ended. */
let sender = "";
const port = newPort(
  (message) => bridgeToHost(sender + JSON.stringify(message)),
  () => bridgeToHost(sender),
);

/** What the host can call. */
const shim = {
  deliver: (message: string) => port.onMessage.fire(JSON.parse(message)),
  disconnect: () => port.onDisconnect.fire(),
  introduce(id: string) {
    sender = id;
    return origin;
  },
  adopt(root: ShadowRoot) {
    if (closedRoots.has(root.host)) return;
    closedRoots.set(root.host, root);
    // A mutation makes the page script look at the host again.
    for (const on of [true, false]) root.host.toggleAttribute("data-bridge", on);
  },
};

export type Shim = typeof shim;

Object.assign(globalThis, {
  bridgeShim: shim,
  chrome: {
    runtime: { connect: () => port, sendMessage: () => undefined },
    dom: { openOrClosedShadowRoot: (element: Element) => element.shadowRoot ?? closedRoots.get(element) ?? null },
  },
});
