// Asks the page script about each write, and fails writes for a while if it has gone.
import {
  carriesData,
  FAILING_MS,
  type GuardState,
  hear,
  isRead,
  type Outgoing,
  type Payload,
  tell,
} from "../writes/messages";
import { chainStart, now } from "./timers";

const LEAVING = ["beforeunload", "visibilitychange", "pagehide", "unload"];

let state: GuardState = { mode: "off" };
let guardedUntil = 0;
let failingUntil = 0;
let lastNumber = 0;
let reading = 0;
let sending = false;
const waiting = new Map<number, (send: boolean) => void>();

export const isOn = () => state.mode !== "off";
const isFailing = () => now() < failingUntil;

function setState(next: GuardState): void {
  const { mode, ms = 0 } = next;
  if (mode === "hold") [guardedUntil, failingUntil] = [now() + ms, 0];
  // The person may have ended the failing since it was first told.
  if (mode === "fail" && state.mode !== "fail") failingUntil = Math.max(failingUntil, now() + ms);
  if (mode === "lost" && state.mode === "hold") failingUntil = guardedUntil;
  const broken = mode === "lost" || mode === "fail";
  // The page may try again, however long the owner had been thinking.
  if (broken && waiting.size > 0) failingUntil = now() + FAILING_MS;
  state = mode === "lost" ? { mode: "off" } : next;
  if (broken || mode === "off") for (const settle of waiting.values()) settle(false);
}

function onPress({ isTrusted }: Event): void {
  if (isTrusted) failingUntil = 0;
}

export function followGuard(): void {
  hear("present", () => undefined);
  hear("state", setState);
  hear("verdict", ({ number, send }) => waiting.get(number)?.(send));
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(type, onPress, true);
  }
  (window as { navigation?: EventTarget }).navigation?.addEventListener("navigate", (event) => {
    if (isFailing() && (event as { formData?: FormData }).formData) event.preventDefault();
  });
}

/** What is to be done with a request, or with a socket's message if `method` is empty. */
export function treatmentOf(method: string, url: string): "pass" | "report" | "hold" | "fail" {
  if (sending || !/^(?:http|ws)s?:/.test(url)) return "pass";
  if (!carriesData(method, url)) return state.mode === "hold" && !state.backstop ? "hold" : "pass";
  if (isFailing()) return "fail";
  // The page may be gone before a verdict comes, but the debugger can hold a request that outlives it.
  if (state.mode === "hold")
    return method && state.backstop && LEAVING.includes(window.event?.type ?? "") ? "pass" : "hold";
  return isOn() ? "report" : "pass";
}

/** Whether a request that cannot wait must fail, since nothing else would hold it. */
export function mustFailAtOnce(method: string, url: string): boolean {
  const treatment = treatmentOf(method, url);
  return treatment === "fail" || (treatment === "hold" && !state.backstop && !isRead(method));
}

/** Sends what has been judged. The page's own `fetch` may be built on another wrapped function. */
export function sendJudged<T>(send: () => T): T {
  sending = true;
  try {
    return send();
  } finally {
    sending = false;
  }
}

export type Described = Omit<Outgoing, "payload"> & { payload: Payload | Promise<Payload> | undefined };

function submit({ payload, ...rest }: Described, number: number, waits: boolean): void {
  const began = chainStart();
  const go = (read: Payload | undefined) => {
    if (waits && !waiting.has(number)) return;
    const outgoing = { ...rest, payload: read };
    if (!tell("write", { number, outgoing, age: now() - began, waits })) setState({ mode: "lost" });
  };
  if (!payload || !("then" in payload)) {
    go(payload);
    return;
  }
  tell("reading", ++reading);
  void payload.then(go, () => go({ size: 0 })).finally(() => tell("reading", --reading));
}

export function report(write: Described): void {
  submit(write, ++lastNumber, false);
}

/** Calls `decided` once, unless the returned function gives the write up first. */
export function hold(write: Described, decided: (send: boolean) => void): () => void {
  const number = ++lastNumber;
  waiting.set(number, (send) => {
    waiting.delete(number);
    decided(send);
  });
  submit(write, number, true);
  return () => void (waiting.delete(number) && tell("gone", number));
}
