// Everything that the service can ask of the extension.

import { type Handlers, invoke, lookUp, Refusal } from "../channel";
import {
  effectsOfBrowserCommands,
  effectsOfPageOps,
  effectsOfTabCommands,
  type PageCall,
  type TabCall,
  type TabCommands,
} from "../protocol.gen";
import { actionCommands } from "./actions";
import { browserCommands } from "./browser";
import { chooserCommands } from "./choosers";
import { guardCommands } from "./guard";
import type { Emit } from "./leases";
import { logCommands } from "./logs";
import { once } from "./once";
import { yieldToCommand } from "./pixels/feed";
import { mirrorCommands } from "./pixels/mirror";
import { screenshotCommands } from "./pixels/screenshot";
import { type Session, sessions } from "./session";

/** Commands for one leased tab. */
const tabCommands = {
  ...actionCommands,
  ...guardCommands,
  ...chooserCommands,
  ...logCommands,
  ...mirrorCommands,
  ...screenshotCommands,
} satisfies Handlers<TabCommands, [Session]>;

/** What cannot be done without the debugger, and what to do instead. */
const NEEDS_DEBUGGER: Record<string, [what: string, instead: string]> = {
  screenshot: ["take a picture of a tab with its secrets painted out", "use browser_snapshot"],
  "mirror.next": ["mirror a tab with its secrets painted out", "watch the tab itself"],
  logs: ["read a tab's console and network log", "use a browser of Chrome's family"],
};

const EFFECTS = { ...effectsOfBrowserCommands, ...effectsOfTabCommands };

function hasEffect(method: string, { args }: TabCall): boolean {
  return (method === "page" ? effectsOfPageOps[(args as PageCall).op] : EFFECTS[method]) === true;
}

async function act(method: string, session: Session, { action, args = {} }: TabCall): Promise<unknown> {
  if (action) {
    if (method === "input") await session.debugger.attach();
    const raised = session.guard.raise(action);
    // A page that shows a dialog hears nothing until it is answered.
    if (method !== "dialog") await raised;
    session.assertUsable();
  }
  return invoke(tabCommands, method, session, args);
}

async function run(method: string, body: TabCall, emit: Emit): Promise<unknown> {
  if (Object.hasOwn(browserCommands, method)) return invoke(browserCommands, method, emit, body);
  // An unknown command is refused as that, whatever its lease.
  lookUp(tabCommands, method);
  const session = sessions.get(body.tab);
  if (session?.lease !== body.lease || !session) throw new Refusal("released", "the tab has no such lease; attach it");
  // A tab that is only guarded still takes verdicts.
  if (Object.hasOwn(guardCommands, method)) return invoke(guardCommands, method, session, body.args);
  session.assertUsable();
  const lacking = BRIDGE_BROWSER && NEEDS_DEBUGGER[method];
  if (lacking) throw new Refusal("unsupported", `${BRIDGE_BROWSER} does not let Bridge ${lacking[0]}; ${lacking[1]}`);
  if (!method.startsWith("mirror.")) yieldToCommand(session);
  if (hasEffect(method, body)) return act(method, session, body);
  const result = await invoke(tabCommands, method, session, body.args ?? {});
  // The tab may have been taken over, or left its origins, while the command ran.
  session.assertUsable();
  return result;
}

export function dispatch(method: string, body: unknown, id: string | undefined, emit: Emit): unknown {
  const addressed = body as TabCall;
  if (!hasEffect(method, addressed)) return run(method, addressed, emit);
  if (!id) throw new Refusal("no_id", "a command with an effect needs an id");
  return once(id, () => run(method, addressed, emit));
}
