// One leased tab. The service decides what is allowed; the session keeps every command inside that.

import { type Handlers, Refusal } from "../channel";
import type { DriverPolicy, Events, TabCommands } from "../protocol.gen";
import { KnownValues } from "../redact/known";
import { Debugger } from "./debugger";
import { Frames } from "./frames";
import { Guard } from "./guard";

/** A part of the table of commands for a leased tab. */
export type Commands = Partial<Handlers<TabCommands, [Session]>>;

/** The leased tabs, by tab id. */
export const sessions = new Map<number, Session>();

export class Session {
  readonly frames: Frames;
  readonly debugger: Debugger;
  readonly guard: Guard;
  /** The secret values seen under the lease. Its tabs share one set. */
  readonly known: KnownValues;
  private ended = false;
  private readonly listeners = new Map<string, (body: never, document: string) => unknown>();

  constructor(
    readonly tabId: number,
    /** The id of this hold on the tab, which keeps a late command from its next holder. */
    readonly lease: string,
    public policy: DriverPolicy,
    /** Sends the service one of this tab's events. */
    readonly emit: <Name extends keyof Events>(event: Name, body: Events[Name]) => void,
  ) {
    this.known = this.tabsOfLease()[0]?.known ?? new KnownValues();
    this.frames = new Frames(this);
    this.debugger = new Debugger(tabId);
    this.guard = new Guard(this);
    this.onPage("frames.link", () => this.frames.injectAll());
  }

  tabsOfLease(): Session[] {
    return [...sessions.values()].filter(({ policy }) => policy.leaseId === this.policy.leaseId);
  }

  grants(origin: string): boolean {
    return !this.ended && this.policy.origins.includes(origin);
  }

  /** Whether anything may be read from the tab or done to it right now. */
  get usable(): boolean {
    return !this.ended && !this.policy.held;
  }

  assertUsable(): void {
    if (!this.usable) throw new Refusal("released", "the tab is not under this lease any more");
  }

  /** Handles what a page script sends with `notify` or `request`, and "unloaded" when the script has gone. */
  onPage<T>(event: string, listener: (body: T, document: string) => unknown): void {
    this.listeners.set(event, listener);
  }

  handlePageEvent(event: string, body: unknown, document: string): unknown {
    return this.listeners.get(event)?.(body as never, document);
  }

  /** Lets go of the tab. Access stops before this returns; the promise is only for the debugger. */
  end(): Promise<void> {
    if (sessions.get(this.tabId) === this) sessions.delete(this.tabId);
    this.ended = true;
    this.frames.prune();
    return this.debugger.detach();
  }
}
