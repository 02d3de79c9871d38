// Follows a value after it was given, since a page may undo it a moment later.
import type { Verdict } from "../../protocol.gen";
import { nameOf } from "../read/describe";
import { notify } from "../runtime";
import { nextFrame } from "./point";

/** How long a reply waits for a timer that the page set during an edit. */
const TIMER_WAIT_MS = 100;
const FOLLOW_EVERY_MS = 100;

export type Verify = () => Verdict;

/** For each control, the check of the last value that the agent gave it. */
export const givenValues = new WeakMap<Element, Verify>();

/** A document numbers its timers and frame requests in one series each, whichever script asks. */
function nextIds() {
  const ids = { timer: Number(setTimeout(() => undefined)), frame: requestAnimationFrame(() => undefined) };
  clearTimeout(ids.timer);
  cancelAnimationFrame(ids.frame);
  return ids;
}

/** Returns a wait of `ms` for the work that the page puts off from now on. If it puts off none, there is no wait. */
export function trackDeferredWork(ms = TIMER_WAIT_MS): () => Promise<unknown> | undefined {
  const before = nextIds();
  return () => {
    const now = nextIds();
    if (now.timer > before.timer + 1) return new Promise((resolve) => setTimeout(resolve, ms));
    return now.frame > before.frame + 1 ? nextFrame() : undefined;
  };
}

/** Tells the service if a control loses its value before `signal` aborts. */
export function followValue(control: Element, verify: Verify, signal: AbortSignal): void {
  const timer = setInterval(() => {
    const undone = !signal.aborted && control.isConnected && verify() === "rejected";
    if (undone) notify("form", { kind: "undone", what: JSON.stringify(nameOf(control)) });
    if (undone || signal.aborted) clearInterval(timer);
  }, FOLLOW_EVERY_MS);
}
