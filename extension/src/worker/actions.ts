// Commands that read or act on a leased tab.

import { lookUp, Refusal } from "../channel";
import { effectsOfPageOps, type Keystroke, type PressArgs } from "../protocol.gen";
import { originOf } from "./origins";
import { countRequests } from "./requests";
import { noteWritten, scrub, scrubUrl } from "./secrets";
import type { Commands, Session } from "./session";

// The debugger can do anything to any site, so the service reaches only these parts of it.
const INPUT_METHODS = ["Input.dispatchMouseEvent", "Input.dispatchKeyEvent", "Input.insertText"];

/** A key, or with no `key` a whole text. */
type Key = Partial<Keystroke>;

function noteKeys(session: Session, keys: Key[]): Promise<void> {
  const edits = keys.filter(({ key = "" }) => /^(?:.|Backspace|Delete)$/u.test(key)).length;
  return noteWritten(session, keys.map(({ text = "" }) => text).join(""), edits);
}

async function needDebugger(session: Session): Promise<void> {
  if (!(await session.debugger.attach())) throw new Refusal("no_debugger", session.debugger.unavailable);
  session.assertUsable();
}

export const actionCommands = {
  async page(session, { frame, op, args }) {
    if (lookUp(effectsOfPageOps, op)) {
      const { key, text } = args as Partial<PressArgs>;
      await noteKeys(session, [key ?? { text }]);
      countRequests(session);
    }
    return session.frames.call(frame, op, args);
  },

  /** Redacts what an agent wrote, before it is shown in a prompt. */
  redact: (session, { text, url }) => (url ? scrubUrl : scrub)(session, text),

  /** Sends trusted input. The events go out together: a lone mouse move would wait for the next frame. */
  async input(session, { events, text }) {
    const unknown = events.find(({ method }) => !INPUT_METHODS.includes(method));
    if (unknown) throw new Refusal("unsupported", `${unknown.method} is not input`);
    const pressed = events.filter(({ params }) => params.type !== "keyUp").map(({ params }) => params as Key);
    await noteKeys(session, text ? [{ text }] : pressed);
    await needDebugger(session);
    countRequests(session);
    session.guard.inputs++;
    const sent = events.map(({ method, params }) => session.debugger.send(method, params));
    await Promise.all(sent).finally(() => session.guard.inputs--);
  },

  async navigate(session, { url }) {
    if (!session.grants(originOf(url))) throw new Refusal("withheld", "that address is outside the granted origins");
    await noteWritten(session, url.slice(originOf(url).length));
    countRequests(session);
    await chrome.tabs.update(session.tabId, { url });
  },

  async dialog(session, { accept, text }) {
    // The page is blocked until the dialog is answered, and learns of this before anything reads it.
    void noteWritten(session, text);
    await needDebugger(session);
    countRequests(session);
    await session.debugger.send("Page.handleJavaScriptDialog", { accept, promptText: text });
  },
} satisfies Commands;
