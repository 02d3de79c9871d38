// Holds each request that a page's script makes after an agent's action, until the service has judged it.
import { ignore } from "../wait";
import { operationsOf, type SentRequest } from "./operations";
import { isWrite, sinceAction } from "./requests";
import { scrub, scrubUrl } from "./secrets";
import type { Commands, Session } from "./session";

/** This outlasts an "Undo" notice, behind which pages put off a deletion. */
const GUARDED_MS = 12_000;
const ANSWER_TIMEOUT_MS = 5000;
const REQUESTS = { patterns: [{ resourceType: "XHR" }, { resourceType: "Fetch" }] };
const FRAMES = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: "iframe" }] };

class Checkpoint {
  /** Settles once the browser shows the worker every request. */
  standing: Promise<unknown> | undefined;
  /** The way to let each held request go, or to stop it. */
  readonly held = new Map<string, (allow: boolean) => void>();
  private followsFrames = false;
  /** When the person last used the tab themselves. */
  private personAt = -Infinity;

  constructor(private readonly session: Session) {
    const { debugger: devtools } = session;
    devtools.on<{ requestId: string; request: SentRequest }>("Fetch.requestPaused", ({ requestId, request }, frame) => {
      const settle = (allow: boolean) => {
        if (allow) devtools.send("Fetch.continueRequest", { requestId }, frame).catch(ignore);
        else devtools.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" }, frame).catch(ignore);
      };
      if (sinceAction(session) < Math.min(GUARDED_MS, performance.now() - this.personAt)) this.hold(request, settle);
      else settle(true);
    });
    devtools.on<{ sessionId: string }>("Target.attachedToTarget", ({ sessionId }) => {
      if (!this.followsFrames) return;
      devtools.send("Fetch.enable", REQUESTS, sessionId).catch(ignore);
      devtools.send("Target.setAutoAttach", FRAMES, sessionId).catch(ignore);
      devtools.send("Runtime.runIfWaitingForDebugger", {}, sessionId).catch(ignore);
    });
    // The browser lets every held request go along with the debugger.
    devtools.on("detaching", () => {
      for (const settle of this.held.values()) settle(false);
    });
    devtools.on("detached", () => {
      this.standing = undefined;
      this.followsFrames = false;
    });
    session.onPage("person.input", () => (this.personAt = performance.now()));
  }

  sync(): void {
    const { debugger: devtools, terms } = this.session;
    if (!terms.interact || devtools.unavailable) return;
    this.standing ??= devtools.send("Fetch.enable", REQUESTS).catch(ignore);
    // A frame of another site has its own requests, and the agent acts in one only if a second origin is granted.
    if (terms.origins.length < 2 || this.followsFrames) return;
    this.followsFrames = true;
    devtools.send("Target.setAutoAttach", FRAMES).catch(ignore);
  }

  private hold(request: SentRequest, settle: (allow: boolean) => void): void {
    const { session } = this;
    const id = crypto.randomUUID();
    const timeout = setTimeout(() => this.held.get(id)?.(false), ANSWER_TIMEOUT_MS);
    this.held.set(id, (allow) => {
      clearTimeout(timeout);
      this.held.delete(id);
      settle(allow);
    });
    void operationsOf(request).then((names) => {
      const { method, url } = request;
      const operations = names.map((name) => scrub(session, name));
      if (session.usable)
        session.emit("request", { id, method, url: scrubUrl(session, url), operations, writes: isWrite(method) });
    });
  }
}

const checkpoints = new WeakMap<Session, Checkpoint>();

/** Sets the checkpoint up if the lease lets its holder act. The promise is for an action to wait on. */
export function standGuard(session: Session): Promise<unknown> | undefined {
  const checkpoint = checkpoints.get(session) ?? new Checkpoint(session);
  checkpoints.set(session, checkpoint);
  checkpoint.sync();
  return checkpoint.standing;
}

export const checkpointCommands = {
  "request.answer": (session, { id, allow }: { id: string; allow: boolean }) =>
    checkpoints.get(session)?.held.get(id)?.(allow),
} satisfies Commands;
