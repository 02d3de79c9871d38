// Redacts what reaches the worker without passing a page script: dialogs, logs, downloads and titles.
import { writingOf } from "../redact/guesses";
import type { KnownValue } from "../redact/span";
import { redactText, redactUrl } from "../redact/text";
import { ignore } from "../wait";
import type { Session } from "./session";

/** Calls an operation in every document of the session's lease. */
function broadcast(session: Session, op: string, args: unknown): Promise<unknown> {
  const calls = session.tabsOfLease().flatMap(({ frames }) => frames.ids().map((id) => frames.call(id, op, args)));
  return Promise.allSettled(calls);
}

/** Collects the values of the tab's secret fields, and passes them on to the lease's other and later documents. */
export function watchSecrets(session: Session): void {
  session.onPage<KnownValue>("secrets.seen", (seen) => {
    if (!session.known.add(seen)) return;
    void broadcast(session, "secrets.add", seen);
    // The service may hold a title that repeats the value.
    for (const tab of session.tabsOfLease()) {
      chrome.tabs.get(tab.tabId).then(({ title = "" }) => {
        if (tab.usable) tab.emit("titled", { title: scrub(tab, title) });
      }, ignore);
    }
  });
}

/** Notes what an agent is about to put into the tab, since it may be guesses at a secret. */
export async function noteWritten(session: Session, text: string, edits = 0): Promise<void> {
  if (text === "" && edits === 0) return;
  const writing = writingOf(text, edits);
  const matters = session.known.addWriting(writing);
  const told = broadcast(session, "secrets.written", writing);
  if (matters) await told;
}

export function scrub(session: Session, text: string): string {
  return redactText(text, session.known);
}

export function scrubUrl(session: Session, url: string): string {
  return redactUrl(url, session.known);
}
