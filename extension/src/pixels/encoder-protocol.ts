// What the service worker and the mirror's encoder say to each other.
import type { Port } from "../channel";

/** Only the extension's own workers and pages can join this channel. */
export function encoderPort(): Port {
  const channel = new BroadcastChannel("encoder");
  return {
    postMessage: (message) => channel.postMessage(message),
    onMessage: { addListener: (listener) => channel.addEventListener("message", ({ data }) => listener(data)) },
  };
}
