// The browser's debugger on one leased tab: the source of trusted input, dialogs and pictures.
import { Refusal } from "../channel";
import { ignore, within } from "../wait";

const COMMAND_TIMEOUT_MS = 10_000;

/** A worker or worklet waits for the debugger even if the filter leaves it out, so it has to be attached and started. */
export const AUTO_ATTACH = {
  autoAttach: true,
  waitForDebuggerOnStart: true,
  flatten: true,
  filter: [{ type: "iframe" }, { type: "worker" }, { type: "worklet" }],
};

interface Attached {
  sessionId: string;
  targetInfo: { type: string };
}

type Listener = (params: never, sessionId?: string) => void;

export function refuseBusy(): never {
  throw new Refusal("busy", "the page does not respond; it may be busy or showing a dialog");
}

export class Debugger {
  /** Why the debugger is not attached. Empty while it is. */
  unavailable = "it has not been attached";
  /** The sessions of the followed frames that run in processes of their own. */
  readonly frames = new Set<string>();
  private attaching: Promise<boolean> | undefined;
  private readonly listeners = new Map<string, Set<Listener>>();

  constructor(private readonly tabId: number) {
    this.on<Attached>("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      if (targetInfo.type === "iframe") this.frames.add(sessionId);
    });
    this.on<{ sessionId: string }>("Target.detachedFromTarget", ({ sessionId }) => this.frames.delete(sessionId));
    this.on("detached", () => this.frames.clear());
  }

  /** Attaches if need be, and reports whether the debugger can be used. */
  attach(): Promise<boolean> {
    if (!this.unavailable) return Promise.resolve(true);
    this.attaching ??= this.open().finally(() => {
      this.attaching = undefined;
    });
    return this.attaching;
  }

  async detach(): Promise<void> {
    await this.attaching;
    if (this.unavailable) return;
    this.dispatch("detaching", {});
    this.detached("the tab was handed back to its owner");
    await chrome.debugger.detach({ tabId: this.tabId }).catch(ignore);
  }

  detached(reason: string): void {
    this.unavailable = reason;
    this.dispatch("detached", {});
  }

  /** `sessionId` names a frame that runs in a process of its own. */
  async send<T>(method: string, params: Record<string, unknown> = {}, sessionId?: string): Promise<T> {
    if (this.unavailable)
      throw new Refusal("no_debugger", `the browser's debugger is unavailable (${this.unavailable})`);
    const reply = chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, params) as Promise<T>;
    return within(COMMAND_TIMEOUT_MS, reply, refuseBusy);
  }

  /** Listens for a DevTools event, or for "attached", "detaching" or "detached". Returns the way to stop. */
  on<T>(event: string, listener: (params: T, sessionId?: string) => void): () => void {
    const listeners = this.listeners.get(event) ?? new Set();
    this.listeners.set(event, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  dispatch(event: string, params: unknown, sessionId?: string): void {
    for (const listener of this.listeners.get(event) ?? []) listener(params as never, sessionId);
  }

  private async open(): Promise<boolean> {
    const target = { tabId: this.tabId };
    try {
      // A worker that was stopped leaves its attachment behind, which would block this one.
      await chrome.debugger.detach(target).catch(ignore);
      await chrome.debugger.attach(target, "1.3");
    } catch (error) {
      this.unavailable = (error as Error).message;
      return false;
    }
    this.unavailable = "";
    // The page runs these in order before any later command, so there is no need to wait for them.
    this.send("Page.enable").catch(ignore);
    // Focus emulation lets a background tab take input and paint, without taking the person's focus.
    this.send("Emulation.setFocusEmulationEnabled", { enabled: true }).catch(ignore);
    this.dispatch("attached", {});
    return true;
  }
}
