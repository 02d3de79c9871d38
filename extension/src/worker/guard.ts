// A tab's guard: up from an agent's action until the person's own input. While it is up, writes wait for the service.
import { Refusal } from "../channel";
import type { WriteVerdict } from "../protocol.gen";
import { ignore, within } from "../wait";
import { describe } from "../writes/describe";
import { FAILING_MS, type GuardState, type Outgoing, type PageWrite } from "../writes/messages";
import { Backstop } from "./backstop";
import { originOf } from "./origins";
import { expectRequest } from "./requests";
import type { Commands, Session } from "./session";

const ANSWER_TIMEOUT_MS = 5000;
/** A page that is busy learns of the guard when it can. */
const RAISING_MS = 1000;
const ACTIONS_KEPT = 1000;
export const NO_ACTION = 0;

interface Waiting {
  /** The document that holds it, unless the debugger does. */
  document?: string;
  number?: number;
  timeout: ReturnType<typeof setTimeout>;
  decided(verdict: WriteVerdict): void;
}

export class Guard {
  up = false;
  /** The number of trusted inputs under way, which a page cannot tell from the person's. */
  inputs = 0;
  private failingUntil = 0;
  private actedAt = 0;
  /** When each action, and each turn of the person's, began. */
  private readonly turns: { at: number; action: number }[] = [];
  private readonly waiting = new Map<string, Waiting>();
  private readonly backstop: Backstop;

  constructor(private readonly session: Session) {
    this.backstop = new Backstop(session, this);
    session.onPage<PageWrite>("write", (write, document) => this.fromPage(write, document));
    session.onPage<{ number: number }>("write.gone", ({ number }, document) =>
      this.failWhere((write) => write.document === document && write.number === number),
    );
    session.onPage("unloaded", (_, document) => this.failWhere((write) => write.document === document));
    session.onPage("person.input", () => this.onPerson());
    // The browser would let paused requests go along with the debugger.
    session.debugger.on("detaching", () => this.failWhere(() => true));
  }

  /** Whether the lease has this tab's writes judged. */
  get active(): boolean {
    const { policy, usable } = this.session;
    return policy.origins.length > 0 && (policy.guarded || (usable && policy.interact));
  }

  get state(): GuardState {
    const backstop = !this.session.debugger.unavailable;
    if (Date.now() < this.failingUntil) return { mode: "fail", ms: this.failingUntil - Date.now() };
    if (!this.active) return { mode: "off" };
    return this.up ? { mode: "hold", ms: this.actedAt + FAILING_MS - Date.now(), backstop } : { mode: "report" };
  }

  /** Follows a change of the policy. */
  sync(): void {
    if (!this.active) {
      this.lower();
      return;
    }
    this.session.frames.wrapAll();
    void this.announce();
  }

  /** Marks the start of an action, and settles once its writes will be held. */
  async raise(action: number): Promise<void> {
    if (!this.active) return;
    const ready = this.up && this.backstop.ready;
    this.up = true;
    this.failingUntil = 0;
    this.actedAt = Date.now();
    this.beginTurn(action);
    const announced = this.announce();
    if (!ready) await within(RAISING_MS, announced);
  }

  /** Fails what is held, and lets the page be. */
  lower(): void {
    this.up = false;
    void this.announce();
    this.failWhere(() => true);
  }

  /** Fails what is held, and has the page fail its writes for a while. */
  lose(): void {
    if (!this.up) return;
    this.failingUntil = (this.waiting.size > 0 ? Date.now() : this.actedAt) + FAILING_MS;
    this.lower();
  }

  /** Tells the service of a write that has gone out, unless the tab may not be read. */
  report(outgoing: Outgoing, action: number): void {
    if (this.active && this.session.usable) this.emit(outgoing, action, false);
  }

  /** Asks the service about a write. `decided` may get "hold" before the last verdict. Returns the way to give it up. */
  ask(outgoing: Outgoing, action: number, held: Omit<Waiting, "timeout">): () => void {
    const id = this.emit(outgoing, action, true);
    const giveUp = () => this.giveUp(id);
    this.waiting.set(id, { ...held, timeout: setTimeout(giveUp, ANSWER_TIMEOUT_MS) });
    return giveUp;
  }

  answer(id: string, verdict: WriteVerdict): void {
    const write = this.waiting.get(id);
    if (!write) throw new Refusal("gone", "that write no longer waits");
    clearTimeout(write.timeout);
    if (verdict !== "hold") this.waiting.delete(id);
    write.decided(verdict);
  }

  private giveUp(id: string): void {
    if (!this.waiting.has(id)) return;
    this.answer(id, "fail");
    this.session.emit("write.gone", { id });
  }

  private failWhere(matches: (write: Waiting) => boolean): void {
    for (const [id, write] of this.waiting) if (matches(write)) this.giveUp(id);
  }

  private emit(outgoing: Outgoing, action: number, waits: boolean): string {
    const { session } = this;
    const id = crypto.randomUUID();
    const granted = session.grants(originOf(outgoing.url.replace(/^ws/, "http")));
    session.emit("write", { ...describe(outgoing, session.known), id, granted, action, waits });
    return id;
  }

  private fromPage({ outgoing, number, age, waits }: PageWrite, document: string): boolean | Promise<boolean> {
    const began = Date.now() - age;
    const action = this.turns.findLast(({ at }) => at <= began)?.action ?? NO_ACTION;
    if (waits && this.state.mode === "fail") return false;
    if (!waits || !this.up) {
      this.backstop.letPass(outgoing);
      this.report(outgoing, action);
      return true;
    }
    return new Promise((resolve) => {
      const expected = expectRequest(this.session, outgoing);
      const decided = (verdict: WriteVerdict) => {
        expected(verdict);
        if (verdict === "send") this.backstop.letPass(outgoing);
        if (verdict !== "hold") resolve(verdict === "send");
      };
      this.ask(outgoing, action, { document, number, decided });
    });
  }

  private onPerson(): void {
    if (this.inputs > 0 || (!this.up && !this.failingUntil)) return;
    this.up = false;
    this.failingUntil = 0;
    this.beginTurn(NO_ACTION);
    void this.announce();
    this.session.emit("person", undefined);
    if (!this.session.usable && this.waiting.size === 0) void this.session.debugger.detach();
  }

  private beginTurn(action: number): void {
    if (this.turns.at(-1)?.action === action) return;
    if (this.turns.push({ at: Date.now(), action }) > ACTIONS_KEPT) this.turns.shift();
  }

  private announce(): Promise<unknown> {
    const told = this.session.frames.tellAll("writes.guard", this.state);
    return Promise.all([told, this.backstop.sync()]).catch(ignore);
  }
}

export const guardCommands = {
  "write.answer": (session, { id, verdict }) => session.guard.answer(id, verdict),
} satisfies Commands;
