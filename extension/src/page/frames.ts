// Which frame element holds which of the driver's frames. Only frames inside the granted origins
// run the page script, so a frame that was never linked is one to withhold.
import { Refusal } from "../channel";
import { within } from "../wait";
import { lifetime, type Ops, request } from "./runtime";

/** The elements that can hold another document. */
export const FRAMES = "iframe,frame,object,embed";
const LINK_TIMEOUT_MS = 1000;

const linked = new Map<MessageEventSource, number>();
const elements = new Map<number, Element>();
const expected = new Map<string, { frame: number; origin: string; arrived: PromiseWithResolvers<void> }>();
/** The elements whose window has been linked. */
const windows = new WeakSet<Element>();
const tried = new WeakSet<Element>();

/** The id of the granted frame inside `element`, or undefined if it is to be withheld. */
export function frameIdOf(element: Element): number | undefined {
  // Touching a frame's window makes the browser set up scripting in it, which takes milliseconds.
  if (!windows.has(element) && elements.size >= linked.size) return undefined;
  const content = (element as HTMLIFrameElement).contentWindow;
  const id = content ? linked.get(content) : undefined;
  if (id === undefined) return undefined;
  elements.set(id, element);
  windows.add(element);
  return id;
}

/** Makes frameIdOf final for these elements. It costs a round trip only the first time that one is seen. */
export async function linkFrames(frames: Element[]): Promise<void> {
  const unseen = frames.filter((frame) => !tried.has(frame) && frameIdOf(frame) === undefined);
  if (unseen.length > 0) await request("frames.link");
  for (const frame of unseen) tried.add(frame);
}

/** The element for an id that frameIdOf has returned. */
export function frameElement(id: number): Element {
  const element = elements.get(id);
  if (!element?.isConnected) throw new Refusal("stale", "the frame that held it is gone; take a new snapshot");
  return element;
}

function receive(event: MessageEvent): void {
  const child = typeof event.data === "string" ? expected.get(event.data) : undefined;
  if (!child) return;
  event.stopImmediatePropagation();
  if (!event.isTrusted || !event.source || event.origin !== child.origin) return;
  elements.delete(child.frame);
  linked.set(event.source, child.frame);
  for (const element of document.querySelectorAll("iframe,frame")) frameIdOf(element);
  child.arrived.resolve();
}

// The driver gives parent and child one token; the message that carries it shows the child's window.
export const frameOps = {
  "frame.expect": ({ token, frame, origin }: { token: string; frame: number; origin: string }) => {
    addEventListener("message", receive, { capture: true, signal: lifetime });
    expected.set(token, { frame, origin, arrived: Promise.withResolvers() });
  },
  "frame.announce": ({ token }: { token: string }) => parent.postMessage(token, "*"),
  "frame.await": async ({ token }: { token: string }) => {
    await within(LINK_TIMEOUT_MS, expected.get(token)?.arrived.promise ?? Promise.resolve());
    expected.delete(token);
  },
  "frame.unlink": ({ frame }: { frame: number }) => {
    for (const [content, id] of linked) if (id === frame) linked.delete(content);
    elements.delete(frame);
  },
} satisfies Ops;
