// Everything that the service can ask of the extension.
import { lookUp, Refusal } from "../channel";
import { actionCommands } from "./actions";
import { browserCommands } from "./browser";
import { checkpointCommands } from "./checkpoint";
import { chooserCommands } from "./choosers";
import { type Emit, lease, release } from "./leases";
import { logCommands } from "./logs";
import { once } from "./once";
import { pixelCommands } from "./pixels/commands";
import { giveWay } from "./pixels/feed";
import { type Commands, sessions } from "./session";

/** Commands for one leased tab. */
const tabCommands: Commands = {
  ...actionCommands,
  ...checkpointCommands,
  ...chooserCommands,
  ...logCommands,
  ...pixelCommands,
};

/** What cannot be done without the debugger, and what to do instead. */
const NEEDS_DEBUGGER: Record<string, [what: string, instead: string]> = {
  screenshot: ["take a picture of a tab with its secrets painted out", "use browser_snapshot"],
  "mirror.next": ["mirror a tab with its secrets painted out", "watch the tab itself"],
  logs: ["read a tab's console and network log", "use a browser of Chrome's family"],
};

interface Addressed {
  tab: number;
  lease: string;
  args?: { op?: string };
}

function hasEffect(method: string, { args }: Addressed): boolean {
  return method === "page" ? !!args?.op?.startsWith("do.") : ["input", "navigate", "dialog", "open"].includes(method);
}

function run(method: string, body: Addressed, emit: Emit): unknown {
  if (Object.hasOwn(browserCommands, method)) return lookUp(browserCommands, method)(body as never);
  if (method === "lease") return lease(body.tab, body.lease, body.args as never, emit);
  if (method === "release") return release(body.tab, body.lease);
  const command = lookUp(tabCommands, method);
  const session = sessions.get(body.tab);
  if (session?.lease !== body.lease || !session) throw new Refusal("released", "the tab has no such lease; attach it");
  session.assertUsable();
  const lacking = BRIDGE_BROWSER && NEEDS_DEBUGGER[method];
  if (lacking) throw new Refusal("unsupported", `${BRIDGE_BROWSER} does not let Bridge ${lacking[0]}; ${lacking[1]}`);
  if (!method.startsWith("mirror.")) giveWay(session);
  return Promise.resolve(command(session, (body.args ?? {}) as never)).then((result) => {
    // The tab may have been taken over, or left its origins, while the command ran.
    if (!hasEffect(method, body)) session.assertUsable();
    return result;
  });
}

export function dispatch(method: string, body: unknown, id: string | undefined, emit: Emit): unknown {
  const addressed = body as Addressed;
  if (!hasEffect(method, addressed)) return run(method, addressed, emit);
  if (!id) throw new Refusal("no_id", "a command with an effect needs an id");
  return once(id, () => run(method, addressed, emit));
}
