// Reports where a leased tab's downloads were saved. The browser does not say which tab a download
// came from, so it is matched by address with the debugger's notice.
import { scrub } from "./secrets";
import { type Session, sessions } from "./session";

const expected = new WeakMap<Session, Set<string>>();

export function expectDownloads(session: Session): void {
  const urls = new Set<string>();
  expected.set(session, urls);
  session.debugger.on<{ url: string }>("Page.downloadWillBegin", ({ url }) => {
    urls.add(url);
    session.emit("download", { state: "started" });
  });
}

export function watchDownloads(): void {
  chrome.downloads.onChanged.addListener(async ({ id, state }) => {
    if (sessions.size === 0 || !state || state.current === "in_progress") return;
    const [item] = await chrome.downloads.search({ id });
    for (const session of sessions.values()) {
      const urls = expected.get(session);
      if (!item || !session.usable || !(urls?.delete(item.finalUrl) || urls?.delete(item.url))) continue;
      session.emit("download", {
        state: state.current === "complete" ? "complete" : "interrupted",
        path: scrub(session, item.filename),
        error: item.error,
      });
    }
  });
}
