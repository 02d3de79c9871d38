// The mirror's commands. A viewer asks for each frame, which also acknowledges the one before it.

import type { Shot } from "../../pixels/paint";
import type { Patch } from "../../protocol.gen";
import type { Commands, Session } from "../session";
import { addViewer, encode, removeViewer } from "./encoder";
import { Feed } from "./feed";

/** On a still page a request ends empty after this long, so that it never looks lost. */
const POLL_TIMEOUT_MS = 3000;

interface Mirror {
  feed: Feed;
  /** What each viewer shows. */
  viewers: Map<string, Shot | undefined>;
  stopListening: () => void;
}

const mirrors = new WeakMap<Session, Mirror>();

function join(session: Session, viewer: string): Mirror {
  const mirror: Mirror = mirrors.get(session) ?? {
    feed: new Feed(session),
    viewers: new Map(),
    // Every way of losing the tab detaches the debugger.
    stopListening: session.debugger.on("detached", () => {
      for (const each of mirror.viewers.keys()) leave(session, each);
    }),
  };
  mirrors.set(session, mirror);
  if (!mirror.viewers.has(viewer)) {
    mirror.viewers.set(viewer, undefined);
    addViewer(viewer);
  }
  return mirror;
}

function leave(session: Session, viewer: string): void {
  const mirror = mirrors.get(session);
  if (!mirror?.viewers.delete(viewer)) return;
  removeViewer(viewer);
  if (mirror.viewers.size > 0) return;
  mirrors.delete(session);
  mirror.stopListening();
  mirror.feed.stop();
}

async function nextPatch({ feed, viewers }: Mirror, viewer: string): Promise<Patch | undefined> {
  const deadline = performance.now() + POLL_TIMEOUT_MS;
  await feed.started;
  for (;;) {
    const shot = await feed.after(viewers.get(viewer), () => viewers.has(viewer) && performance.now() < deadline);
    if (!shot || !viewers.has(viewer)) return undefined;
    viewers.set(viewer, shot);
    const patch = await encode(viewer, shot);
    if (patch) return patch;
  }
}

export const mirrorCommands = {
  async "mirror.next"(session, { viewer }) {
    try {
      return (await nextPatch(join(session, viewer), viewer)) ?? { width: 0, height: 0, strips: [] };
    } catch (error) {
      leave(session, viewer);
      throw error;
    }
  },
  "mirror.leave": (session, { viewer }) => leave(session, viewer),
} satisfies Commands;
