// Passes writes from the wrappers in the page's own world to the worker, and its verdicts back.
import { pageValues } from "../redact/known";
import { within } from "../wait";
import { type GuardState, hear, tell } from "../writes/messages";
import { lifetime, notify, type Ops, request } from "./runtime";

const LONGEST_READ_MS = 300;

let state: GuardState = { mode: "off" };
let reading: PromiseWithResolvers<void> | undefined;

function noteReading(count: number): void {
  if (count > 0) {
    reading ??= Promise.withResolvers();
    return;
  }
  reading?.resolve();
  reading = undefined;
}

/** Settles once the worker has heard of every write that the page has begun. */
export const writesTold = () => reading && within(LONGEST_READ_MS, reading.promise);

function setState(next: GuardState): void {
  state = next;
  tell("state", state);
}

export function startWrites({ guard = state }: { guard?: GuardState }): void {
  hear("started", () => tell("state", state), lifetime);
  hear("reading", noteReading, lifetime);
  hear("gone", (number) => notify("write.gone", { number }), lifetime);
  hear(
    "write",
    (write) => {
      // The worker redacts, so it must first hear of what the secret fields hold by now.
      pageValues.refresh?.();
      const answer = (send: unknown) => tell("verdict", { number: write.number, send: send === true });
      if (write.waits) request("write", write).then(answer, answer);
      else notify("write", write);
    },
    lifetime,
  );
  setState(guard);
}

/** What a document sends as it goes cannot wait here, and is left to the debugger. */
export function endWrites(leaving: boolean): void {
  if (!lifetime.aborted) setState({ mode: leaving ? "off" : "lost" });
}

export const canHoldWrites = () => state.mode !== "off" && tell("present", null);

export const writeOps = { "writes.guard": setState } satisfies Ops;
