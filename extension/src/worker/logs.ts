// The console and network log of a leased tab, kept only while its owner allows it.
// It covers the granted origins' documents, and holds no header and no body.
import { Refusal } from "../channel";
import { ignore } from "../wait";
import { originOf } from "./origins";
import { scrub, scrubUrl } from "./secrets";
import type { Commands, Session } from "./session";

const KEPT = 200;
const LONGEST_KEPT = 100_000;
const LONGEST_SHOWN = 1000;

interface Entry {
  kind: string;
  text?: string;
  url?: string;
  status?: string;
  requestId?: string;
}

interface Value {
  value?: unknown;
  description?: string;
  subtype?: string;
  preview?: { properties: { name: string; value?: string }[] };
}

const logs = new WeakMap<Session, { entries: Entry[]; stops: (() => void)[] }>();

function show({ value, description, subtype, preview }: Value): string {
  if (!preview || subtype === "error") return String(value ?? description);
  // The debugger shortens long strings with an ellipsis, and half a secret no longer looks like one.
  const whole = (text = "") => (text.includes("…") ? "[long text]" : text);
  const parts = preview.properties.map((property) => `"${property.name}": "${whole(property.value)}"`);
  return `{${parts.join(", ")}}`;
}

function record(session: Session, entries: Entry[]): (() => void)[] {
  const { debugger: devtools } = session;
  const contexts = new Map<number, string>();
  const add = (origin: string | undefined, entry: Entry) => {
    if (!session.usable || !session.grants(origin ?? "")) return;
    if ((entry.text?.length ?? 0) > LONGEST_KEPT) entry.text = "[too long to keep]";
    if (entries.push(entry) > KEPT) entries.shift();
  };
  const finish = (requestId: string, status: string) => {
    const entry = entries.findLast((candidate) => candidate.requestId === requestId);
    if (entry) entry.status = status;
  };
  return [
    devtools.on<{ context: { id: number; origin: string } }>("Runtime.executionContextCreated", ({ context }) =>
      contexts.set(context.id, context.origin),
    ),
    devtools.on("Runtime.executionContextsCleared", () => contexts.clear()),
    devtools.on<{ type: string; args: Value[]; executionContextId: number }>("Runtime.consoleAPICalled", (call) =>
      add(contexts.get(call.executionContextId), { kind: `console.${call.type}`, text: call.args.map(show).join(" ") }),
    ),
    devtools.on<{ exceptionDetails: { text: string; exception?: Value; executionContextId: number } }>(
      "Runtime.exceptionThrown",
      ({ exceptionDetails: { text, exception, executionContextId } }) =>
        add(contexts.get(executionContextId), { kind: "exception", text: exception ? show(exception) : text }),
    ),
    devtools.on<{
      requestId: string;
      documentURL: string;
      request: { method: string; url: string };
      redirectResponse?: { status: number };
    }>("Network.requestWillBeSent", ({ requestId, documentURL, request, redirectResponse }) => {
      if (redirectResponse) finish(requestId, String(redirectResponse.status));
      if (!originOf(request.url)) return;
      add(originOf(documentURL), { kind: request.method, url: request.url, status: "pending", requestId });
    }),
    devtools.on<{ requestId: string; response: { status: number } }>("Network.responseReceived", (event) =>
      finish(event.requestId, String(event.response.status)),
    ),
    devtools.on<{ requestId: string; errorText: string }>("Network.loadingFailed", (event) =>
      finish(event.requestId, event.errorText),
    ),
    devtools.on("attached", () => devtools.send("Runtime.enable").catch(ignore)),
  ];
}

/** Starts or stops the log, as the session's policy says. */
export function syncLogs(session: Session): void {
  const log = logs.get(session);
  if (session.policy.logs === !!log) return;
  if (log) {
    for (const stop of log.stops) stop();
    logs.delete(session);
  } else {
    const entries: Entry[] = [];
    logs.set(session, { entries, stops: record(session, entries) });
  }
  session.debugger.send(log ? "Runtime.disable" : "Runtime.enable").catch(ignore);
}

export const logCommands = {
  /** Redacts on the way out, so that a secret learnt after a line was logged is caught too. */
  async logs(session) {
    const log = logs.get(session);
    if (!log) throw new Refusal("no_logs", "logs are not allowed on this lease");
    // The reply comes after every event that the page sent before it.
    await session.debugger.send("Runtime.enable");
    return log.entries.map(({ kind, text, url, status = "" }) => ({
      kind,
      status,
      text: (url ? scrubUrl(session, url) : scrub(session, text ?? "")).slice(0, LONGEST_SHOWN).toWellFormed(),
    }));
  },
} satisfies Commands;
