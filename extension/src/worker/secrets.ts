// Redacts what reaches the worker without passing a page script: dialogs, logs, downloads and titles.
import { writingOf } from "../redact/guesses";
import { KnownValues } from "../redact/known";
import type { KnownValue } from "../redact/span";
import { redactText, redactUrl } from "../redact/text";
import { ignore } from "../wait";
import type { Session } from "./session";

const values = new WeakMap<Session, KnownValues>();

/** Collects the values of the tab's secret fields, and passes them on to its other and later documents. */
export function watchSecrets(session: Session): void {
  const known = new KnownValues();
  values.set(session, known);
  session.start.written = known.guesses;
  session.onPage<KnownValue>("secrets.seen", (seen, source) => {
    if (!known.add(seen)) return;
    session.start.secrets = known.list();
    // The service may hold a title that repeats the value.
    chrome.tabs.get(session.tabId).then(({ title = "" }) => {
      if (session.usable) session.emit("titled", { title: scrub(session, title) });
    }, ignore);
    for (const frame of session.frames.ids()) {
      if (frame !== source) session.frames.call(frame, "secrets.add", seen).catch(ignore);
    }
  });
}

/** Notes what an agent is about to put into the tab, since it may be guesses at a secret. */
export async function noteWritten(session: Session, text: string, edits = 0): Promise<void> {
  if (text === "" && edits === 0) return;
  const writing = writingOf(text, edits);
  const matters = values.get(session)?.addWriting(writing);
  const { frames } = session;
  const told = Promise.allSettled(frames.ids().map((frame) => frames.call(frame, "secrets.written", writing)));
  if (matters) await told;
}

export function scrub(session: Session, text: string): string {
  return redactText(text, values.get(session));
}

export function scrubUrl(session: Session, url: string): string {
  return redactUrl(url, values.get(session));
}
