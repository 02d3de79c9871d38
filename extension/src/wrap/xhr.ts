// Holds XMLHttpRequest.
import { patch } from "../patch";
import { HEADERS, isRead } from "../writes/messages";
import { headersOf, payloadOf, resolve, snapshot } from "./bodies";
import { type Described, hold, mustFailAtOnce, report, sendJudged, treatmentOf } from "./guard";

/** A request to this address fails without leaving the browser, with all the events of a network error. */
const NOWHERE = "blob:null/failed";

interface Opened {
  method: string;
  url: string;
  async: boolean;
  headers: Headers;
  sent?: boolean;
  /** Set while it is held. */
  giveUp?: () => void;
}

const opened = new WeakMap<XMLHttpRequest, Opened>();

export function wrapXhr(): void {
  const { prototype } = XMLHttpRequest;
  const { open, send } = prototype;
  const fail = (xhr: XMLHttpRequest, async: boolean) => {
    open.call(xhr, "POST", NOWHERE, async);
    send.call(xhr);
  };

  patch<XMLHttpRequest>(prototype, "open", (call, args, xhr) => {
    opened.get(xhr)?.giveUp?.();
    const [method, async] = [String(args[0]).toUpperCase(), args.length < 3 || !!args[2]];
    opened.set(xhr, { method, url: resolve(args[1]), async, headers: new Headers() });
    return call(args);
  });

  patch<XMLHttpRequest>(prototype, "setRequestHeader", (call, args, xhr) => {
    call(args);
    const name = String(args[0]).toLowerCase();
    if (HEADERS.includes(name)) opened.get(xhr)?.headers.append(name, String(args[1]));
  });

  patch<XMLHttpRequest>(prototype, "abort", (call, args, xhr) => {
    const request = opened.get(xhr);
    call(args);
    if (!request?.giveUp) return;
    request.giveUp();
    request.giveUp = undefined;
    request.sent = false;
    // The browser reports this only for a request that it has begun.
    for (const type of ["abort", "loadend"]) xhr.dispatchEvent(new ProgressEvent(type));
  });

  patch<XMLHttpRequest>(prototype, "send", (call, args, xhr) => {
    const request = opened.get(xhr);
    if (request?.giveUp) throw new DOMException("The request has already been sent.", "InvalidStateError");
    if (!request || request.sent) return call(args);
    request.sent = true;
    const { method, url, async } = request;
    if (!async) return mustFailAtOnce(method, url) ? fail(xhr, false) : call(args);
    const treatment = treatmentOf(method, url);
    if (treatment === "pass") return call(args);
    if (treatment === "fail") return fail(xhr, true);

    const body = isRead(method) ? null : snapshot(args[0]);
    const headers = headersOf(request.headers, body);
    const write: Described = { via: "fetch", method, url, headers, payload: payloadOf(body) };
    if (treatment === "report") {
      report(write);
      return call(args);
    }
    let decided = false;
    const giveUp = hold(write, (allowed) => {
      decided = true;
      request.giveUp = undefined;
      if (allowed) sendJudged(() => call([body]));
      else fail(xhr, true);
    });
    if (!decided) request.giveUp = giveUp;
    return undefined;
  });
}
