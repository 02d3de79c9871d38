// Counts the requests that an action starts, so that its reply can wait for their effect.
// Only their number leaves the extension.
import { ignore } from "../wait";
import type { Session } from "./session";

// A request that starts later than this is the page's own business.
const ATTRIBUTION_MS = 1500;
/** The kinds of request that a script sends. "Ping" stands for beacons. */
export const SCRIPTED = ["XHR", "Fetch", "Ping"];

interface Started {
  requestId: string;
  type: string;
  request: { method: string };
}

const actions = new WeakMap<Session, { at: number; open: Set<string>; writes: number }>();

export const isWrite = (method: string) => method !== "GET" && method !== "OPTIONS";

export function countRequests(session: Session): void {
  actions.set(session, { at: performance.now(), open: new Set(), writes: 0 });
}

/** The time since the agent last acted in the tab. */
export function sinceAction(session: Session): number {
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
    if (isWrite(request.method)) action.writes++;
    // A page never learns the answer to a beacon.
    if (type !== "Ping") action.open.add(requestId);
    session.emit("requests", { open: action.open.size, writes: action.writes });
  });
  const finish = ({ requestId }: { requestId: string }) => {
    const action = actions.get(session);
    if (action?.open.delete(requestId)) session.emit("requests", { open: action.open.size, writes: action.writes });
  };
  // A response whose body the page never reads does not finish, so its arrival has to count.
  devtools.on("Network.responseReceived", finish);
  devtools.on("Network.loadingFailed", finish);
}
