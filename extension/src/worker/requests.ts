// Counts the requests that an action starts, so that its reply can wait for their effect.
// Only their number leaves the extension.
import type { WriteVerdict } from "../protocol.gen";
import { ignore } from "../wait";
import { isRead, type Outgoing } from "../writes/messages";
import type { Session } from "./session";

// A request that starts later than this is the page's own business.
const ATTRIBUTION_MS = 1500;
// A request that has been let go starts within this time. Without the debugger, nothing says when it ends.
const STARTING_MS = 100;
/** The kinds of request that a script sends. "Ping" stands for beacons. */
export const SCRIPTED = ["XHR", "Fetch", "Ping"];

interface Started {
  requestId: string;
  type: string;
  request: { method: string; url: string };
}

interface Action {
  at: number;
  open: Set<string>;
  /** Requests that wait in the page for a verdict, or have just been let go. */
  expected: Set<Outgoing>;
  writes: number;
}

const actions = new WeakMap<Session, Action>();

function report(session: Session, action: Action): void {
  if (actions.get(session) !== action) return;
  session.emit("requests", { open: action.open.size + action.expected.size, writes: action.writes });
}

/** Counts a request from when the page asks to send it, except while the owner decides. Returns what takes its verdicts. */
export function expectRequest(session: Session, request: Outgoing): (verdict: WriteVerdict) => void {
  const action = actions.get(session);
  if (!action || request.via !== "fetch") return ignore;
  const forget = () => action.expected.delete(request) && report(session, action);
  const expect = () => action.expected.has(request) || (action.expected.add(request) && report(session, action));
  if (sinceAction(session) <= ATTRIBUTION_MS) expect();
  let held = false;
  return (verdict) => {
    held ||= verdict === "hold";
    if (verdict !== "send") return void forget();
    if (held) {
      // The owner's time does not count.
      action.at = performance.now();
      expect();
    }
    setTimeout(forget, STARTING_MS);
  };
}

export function countRequests(session: Session): void {
  actions.set(session, { at: performance.now(), open: new Set(), expected: new Set(), writes: 0 });
}

/** The time since the agent last acted in the tab. */
function sinceAction(session: Session): number {
  return performance.now() - (actions.get(session)?.at ?? -Infinity);
}

export function watchRequests(session: Session): void {
  const { debugger: devtools } = session;
  devtools.on("attached", () => {
    devtools
      .send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 })
      .catch(ignore);
  });
  devtools.on<Started>("Network.requestWillBeSent", ({ requestId, type, request }) => {
    const action = actions.get(session);
    if (!action || sinceAction(session) > ATTRIBUTION_MS || !SCRIPTED.includes(type)) return;
    if (!isRead(request.method)) action.writes++;
    const expected = [...action.expected].find(({ url }) => url === request.url);
    if (expected) action.expected.delete(expected);
    // A page never learns the answer to a beacon.
    if (type !== "Ping") action.open.add(requestId);
    report(session, action);
  });
  const finish = ({ requestId }: { requestId: string }) => {
    const action = actions.get(session);
    if (action?.open.delete(requestId)) report(session, action);
  };
  // A response whose body the page never reads does not finish, so its arrival has to count.
  devtools.on("Network.responseReceived", finish);
  devtools.on("Network.loadingFailed", finish);
}
