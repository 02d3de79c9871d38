// Holds each request that a page makes after an agent's action, until the service has judged it.
import { ignore } from "../wait";
import { operationsOf, type SentRequest } from "./operations";
import { originOf } from "./origins";
import { isWrite, SCRIPTED, sinceAction } from "./requests";
import { scrub, scrubUrl } from "./secrets";
import type { Commands, Session } from "./session";

/** Longer than the service attributes a request to an action. Later ones are spared the round trip. */
const GUARDED_MS = 15_000;
const ANSWER_TIMEOUT_MS = 5000;
const REQUESTS = { patterns: [...SCRIPTED, "Document"].map((resourceType) => ({ resourceType })) };
const FRAMES = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: "iframe" }] };

interface Paused {
  requestId: string;
  request: SentRequest;
  resourceType: string;
  frameId: string;
}

class RequestInterceptor {
  /** Settles once the browser shows the worker every request. */
  enabled: Promise<unknown> | undefined;
  /** The way to let each held request go, or to stop it. */
  readonly held = new Map<string, (allow: boolean) => void>();
  private topFrame = "";
  private followsFrames = false;
  /** When the person last used the tab themselves. */
  private personAt = -Infinity;

  constructor(private readonly session: Session) {
    const { debugger: devtools } = session;
    devtools.on<Paused>("Fetch.requestPaused", (paused, frame) => this.check(paused, frame));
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
      this.enabled = undefined;
      this.followsFrames = false;
    });
    session.onPage("person.input", () => (this.personAt = performance.now()));
  }

  sync(): void {
    const { debugger: devtools, policy } = this.session;
    if (!policy.interact || devtools.unavailable) return;
    this.enabled ??= Promise.allSettled([
      devtools.send("Fetch.enable", REQUESTS),
      devtools.send<{ frameTree: { frame: { id: string } } }>("Page.getFrameTree").then(({ frameTree }) => {
        this.topFrame = frameTree.frame.id;
      }),
    ]);
    // A frame of another site has its own requests, and the agent acts in one only if a second origin is granted.
    if (policy.origins.length < 2 || this.followsFrames) return;
    this.followsFrames = true;
    devtools.send("Target.setAutoAttach", FRAMES).catch(ignore);
  }

  private check({ requestId, request, resourceType, frameId }: Paused, frame: string | undefined): void {
    const { debugger: devtools } = this.session;
    const navigates = resourceType === "Document";
    const settle = (allow: boolean) => {
      // A load that is aborted leaves the page as it is.
      const errorReason = navigates ? "Aborted" : "BlockedByClient";
      if (allow) devtools.send("Fetch.continueRequest", { requestId }, frame).catch(ignore);
      else devtools.send("Fetch.failRequest", { requestId, errorReason }, frame).catch(ignore);
    };
    const byAgent = sinceAction(this.session) < Math.min(GUARDED_MS, performance.now() - this.personAt);
    // Trackers post forms into frames of their own.
    if (byAgent && (!navigates || frameId === this.topFrame)) this.hold(request, navigates, settle);
    else settle(true);
  }

  private hold(request: SentRequest, navigates: boolean, settle: (allow: boolean) => void): void {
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
        session.emit("request", {
          id,
          method,
          url: scrubUrl(session, url),
          operations,
          navigates,
          granted: session.grants(originOf(url)),
          writes: isWrite(method),
        });
    });
  }
}

const interceptors = new WeakMap<Session, RequestInterceptor>();

/** Sets the interceptor up if the lease lets its holder act. The promise is for an action to wait on. */
export function interceptRequests(session: Session): Promise<unknown> | undefined {
  const interceptor = interceptors.get(session) ?? new RequestInterceptor(session);
  interceptors.set(session, interceptor);
  interceptor.sync();
  return interceptor.enabled;
}

export const interceptorCommands = {
  "request.answer": (session, { id, allow }) => interceptors.get(session)?.held.get(id)?.(allow),
} satisfies Commands;
