// Holds, with the debugger, what the page's wrappers do not see: forms, links, workers and synchronous requests.
import type { WriteVerdict } from "../protocol.gen";
import { ignore } from "../wait";
import { carriesData, HEADERS, LONGEST_BODY, type Outgoing, type Payload, payloadOfBytes } from "../writes/messages";
import { AUTO_ATTACH } from "./debugger";
import type { Guard } from "./guard";
import { originOf } from "./origins";
import { SCRIPTED } from "./requests";
import type { Session } from "./session";

const REQUESTS = { patterns: [...SCRIPTED, "Document"].map((resourceType) => ({ resourceType })) };
const UNKNOWN_ACTION = -1;
/** How long a request that the wrappers have dealt with may take to get here. */
const PASS_MS = 5000;
/** How long their report of it may lag behind it. */
const REPORT_MS = 250;
/**
 * A paused request is sent if the debugger goes. So one that has to wait is pointed at a port that the browser
 * refuses without connecting, and paused on that error. To send it, the error becomes a redirect to its own address.
 */
const PARKING = "http://127.0.0.1:1/";
const PARK_AFTER_MS = 250;

interface Paused {
  requestId: string;
  request: {
    method: string;
    url: string;
    headers: Record<string, string>;
    hasPostData?: boolean;
    postDataEntries?: { bytes?: string }[];
  };
  resourceType: string;
  frameId: string;
  networkId?: string;
  redirectedRequestId?: string;
}

function payloadOf({ hasPostData, postDataEntries: parts = [] }: Paused["request"]): Payload | undefined {
  if (!hasPostData) return undefined;
  // The debugger leaves out files and streams.
  if (!parts.some(({ bytes }) => bytes)) return { size: 0 };
  const binary = parts.map(({ bytes = "" }) => atob(bytes)).join("");
  const bytes = new Uint8Array(Math.min(binary.length, LONGEST_BODY)).map((_, at) => binary.charCodeAt(at));
  return payloadOfBytes(bytes, binary.length);
}

function outgoingOf({ request, resourceType }: Paused): Outgoing {
  const headers = Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  return {
    via: resourceType === "Document" ? "page" : resourceType === "Ping" ? "beacon" : "fetch",
    method: request.method.toUpperCase(),
    url: request.url,
    headers: Object.fromEntries(headers.filter(([name]) => HEADERS.includes(name))),
    payload: payloadOf(request),
  };
}

const keyOf = ({ method, url }: { method: string; url: string }) => `${method.toUpperCase()} ${url.split("#", 1)[0]}`;

export class Backstop {
  private enabled: Promise<unknown> | undefined;
  private topFrame = "";
  private followsFrames = false;
  private bypassing = false;
  private passes: { key: string; until: number }[] = [];
  /** What to do once each request that is being parked has paused again. */
  private readonly parking = new Map<string, () => void>();
  /** The way to give up each held request, by its id in the Network domain. */
  private readonly held = new Map<string, () => void>();

  constructor(
    private readonly session: Session,
    private readonly guard: Guard,
  ) {
    const { debugger: devtools } = session;
    devtools.on<Paused>("Fetch.requestPaused", (paused, frame) => this.check(paused, frame));
    devtools.on<{ requestId: string }>("Network.loadingFailed", ({ requestId }) => this.held.get(requestId)?.());
    devtools.on<{ sessionId: string }>("Target.attachedToTarget", ({ sessionId }) => {
      if (!this.followsFrames) return;
      if (devtools.frames.has(sessionId)) {
        this.send("Fetch.enable", REQUESTS, sessionId);
        this.send("Target.setAutoAttach", AUTO_ATTACH, sessionId);
      }
      this.send("Runtime.runIfWaitingForDebugger", {}, sessionId);
    });
    devtools.on("detached", () => {
      this.enabled = undefined;
      this.followsFrames = this.bypassing = false;
      this.parking.clear();
    });
  }

  /** False if there is a debugger that has yet to be set up. */
  get ready(): boolean {
    return this.bypassing || !!this.session.debugger.unavailable;
  }

  /** Settles once the browser shows the worker every request that the guard needs. */
  async sync(): Promise<unknown> {
    const { debugger: devtools, policy } = this.session;
    const { active, up } = this.guard;
    if (devtools.unavailable) return;
    let bypassed: Promise<unknown> | undefined;
    if (up !== this.bypassing) {
      this.bypassing = up;
      this.passes = [];
      // A site's service worker would make the requests itself, out of the tab's sight.
      bypassed = this.send("Network.setBypassServiceWorker", { bypass: up });
    }
    if (!active) return;
    this.enabled ??= Promise.allSettled([
      devtools.send("Fetch.enable", REQUESTS),
      devtools.send<{ frameTree: { frame: { id: string } } }>("Page.getFrameTree").then(({ frameTree }) => {
        this.topFrame = frameTree.frame.id;
      }),
    ]);
    // A frame of another site has its own requests, and the agent acts in one only if a second origin is granted.
    if (policy.origins.length > 1 && !this.followsFrames) {
      this.followsFrames = true;
      this.send("Target.setAutoAttach", AUTO_ATTACH);
    }
    return Promise.all([this.enabled, bypassed]);
  }

  /** Keeps a request that the wrappers have dealt with from being judged twice. */
  letPass(outgoing: Outgoing): void {
    if (outgoing.via === "socket" || !this.enabled) return;
    this.passes = this.passes.filter(({ until }) => until > performance.now());
    this.passes.push({ key: keyOf(outgoing), until: performance.now() + PASS_MS });
  }

  private usePass({ request }: Paused): boolean {
    const wanted = keyOf(request);
    const at = this.passes.findIndex(({ key, until }) => key === wanted && until > performance.now());
    if (at >= 0) this.passes.splice(at, 1);
    return at >= 0;
  }

  private send(method: string, params: Record<string, unknown>, frame?: string): Promise<unknown> {
    return this.session.debugger.send(method, params, frame).catch(ignore);
  }

  private check(paused: Paused, frame: string | undefined): void {
    const { requestId, request, resourceType, frameId, redirectedRequestId } = paused;
    const parked = this.parking.get(requestId);
    if (parked) {
      this.parking.delete(requestId);
      parked();
      return;
    }
    const loads = resourceType === "Document";
    const hasData = carriesData(request.method, request.url);
    // Trackers post forms into frames of their own.
    const aside = loads && frameId !== this.topFrame && !(hasData && this.session.grants(originOf(request.url)));
    // A redirect goes on with a request that was judged.
    const exempt = aside || !!redirectedRequestId || request.method === "OPTIONS";
    if (!exempt && this.guard.up && (loads || !this.usePass(paused))) {
      this.hold(paused, frame);
      return;
    }
    this.send("Fetch.continueRequest", { requestId }, frame);
    if (exempt || loads || !hasData || this.guard.up) return;
    setTimeout(
      () => this.guard.up || this.usePass(paused) || this.guard.report(outgoingOf(paused), UNKNOWN_ACTION),
      REPORT_MS,
    );
  }

  private hold(paused: Paused, frame: string | undefined): void {
    const { requestId, request, resourceType, networkId = requestId } = paused;
    let parked: Promise<void> | undefined;
    const park = () => {
      parked ??= new Promise((resolve) => {
        this.parking.set(requestId, resolve);
        this.send("Fetch.continueRequest", { requestId, url: PARKING, interceptResponse: true }, frame);
      });
    };
    const slow = setTimeout(park, PARK_AFTER_MS);
    const finish = (send: boolean) => {
      // A load that is aborted leaves the page as it is.
      const errorReason = resourceType === "Document" ? "Aborted" : "BlockedByClient";
      if (!send) this.send("Fetch.failRequest", { requestId, errorReason }, frame);
      else if (!parked) this.send("Fetch.continueRequest", { requestId }, frame);
      else this.send("Fetch.fulfillRequest", { requestId, ...redirectTo(request) }, frame);
    };
    const decided = (verdict: WriteVerdict) => {
      clearTimeout(slow);
      if (verdict === "hold") return park();
      this.held.delete(networkId);
      // The debugger may be about to go, so this does not wait unless it must.
      if (this.parking.has(requestId)) void parked?.then(() => finish(verdict === "send"));
      else finish(verdict === "send");
    };
    this.held.set(networkId, this.guard.ask(outgoingOf(paused), UNKNOWN_ACTION, { decided }));
  }
}

/** A redirect that keeps the method and the body. A request to another origin follows it only if CORS allows. */
function redirectTo({ url, headers }: Paused["request"]) {
  const answer = {
    Location: url,
    "Cache-Control": "no-store",
    "Access-Control-Allow-Origin": headers.Origin ?? "*",
    "Access-Control-Allow-Credentials": "true",
  };
  const responseHeaders = Object.entries(answer).map(([name, value]) => ({ name, value }));
  return { responseCode: 307, responseHeaders, body: "" };
}
