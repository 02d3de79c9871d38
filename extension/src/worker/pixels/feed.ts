// The newest safe picture of a tab, for all who watch it. Nothing is captured until one of them asks.
import type { Refusal } from "../../channel";
import type { Shot } from "../../pixels/paint";
import { ignore, within } from "../../wait";
import type { Session } from "../session";
import { Capturer } from "./capturer";
import type { Frame } from "./screencast";

/** One picture is made ahead while a viewer paints. If the viewer took longer than this, it is made again. */
const FRESH_MS = 250;
const RETRY_MS = 100;
const LONGEST_WAIT_MS = 1000;

/** Captures wait for this much quiet between an agent's commands, but never for longer than MAX_YIELD_MS. */
const QUIET_MS = 30;
const MAX_YIELD_MS = 200;

const feeds = new WeakMap<Session, Feed>();
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Makes the mirror leave the processor to a command. */
export function yieldToCommand(session: Session): void {
  feeds.get(session)?.yieldToCommand();
}

export class Feed {
  readonly started: Promise<void>;
  private readonly capturer: Capturer;
  private latest: { shot: Shot; madeAt: number } | undefined;
  private making: Promise<void> | undefined;
  /** The open request for a frame. It outlasts a wait, for asking anew makes the browser capture again. */
  private change: PromiseWithResolvers<Frame | undefined> | undefined;
  private requestedAt = 0;
  private commandedAt = -Infinity;
  private stopped = false;

  constructor(session: Session) {
    feeds.set(session, this);
    this.capturer = Capturer.of(session);
    this.started = this.capturer.acquire();
  }

  stop(): void {
    this.stopped = true;
    this.latest = undefined;
    this.cancelRequest();
    this.capturer.release();
  }

  yieldToCommand(): void {
    this.commandedAt = performance.now();
    // A recent request is kept, so that a run of commands cannot starve the mirror.
    if (this.commandedAt - this.requestedAt > MAX_YIELD_MS) this.cancelRequest();
  }

  /** Waits for a picture other than `shown`. It gives up, with undefined, when `wanted` turns false. */
  async after(shown: Shot | undefined, wanted: () => boolean): Promise<Shot | undefined> {
    if (this.latest && this.latest.shot !== shown && performance.now() - this.latest.madeAt > FRESH_MS) {
      this.latest = undefined;
      this.cancelRequest();
    }
    while (wanted() && !this.stopped) {
      const shot = this.latest?.shot;
      const making = this.make();
      if (shot && shot !== shown) {
        making.catch(ignore);
        return shot;
      }
      await making;
    }
    return undefined;
  }

  private cancelRequest(): void {
    if (!this.change) return;
    this.change.resolve(undefined);
    this.change = undefined;
    this.capturer.screencast.cancelRequest();
  }

  private make(): Promise<void> {
    this.making ??= this.capture().finally(() => {
      this.making = undefined;
    });
    return this.making;
  }

  /** The next frame that differs from the latest picture, or undefined if the page stays still for now. */
  private async awaitChange(): Promise<Frame | undefined> {
    if (!this.change) {
      this.change = Promise.withResolvers();
      this.requestedAt = performance.now();
      this.capturer.screencast.request(this.latest?.shot.jpeg ?? "", this.change.resolve);
    }
    const frame = await within(LONGEST_WAIT_MS, this.change.promise, () => null);
    if (frame !== null) this.change = undefined;
    return frame ?? undefined;
  }

  private async capture(): Promise<void> {
    for (let waited = 0; waited < MAX_YIELD_MS; waited += QUIET_MS) {
      if (performance.now() - this.commandedAt > QUIET_MS) break;
      await sleep(QUIET_MS);
    }
    if (this.stopped) return;
    let shot: Shot | undefined;
    try {
      if (this.capturer.isSteady) {
        const frame = await this.awaitChange();
        if (!frame) return;
        shot = await this.capturer.verifyFrame(frame);
      }
      shot ??= await this.capturer.takeShot();
    } catch (error) {
      // A dialog or an error page passes, and the mirror goes on after it.
      if (!["busy", "error_page"].includes((error as Refusal).code)) throw error;
    }
    if (shot) this.latest = { shot, madeAt: performance.now() };
    else await sleep(RETRY_MS);
  }
}
