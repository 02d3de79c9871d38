// Holds `fetch` and `sendBeacon`.
import { patch } from "../patch";
import { headersOf, is, payloadOf, payloadOfBlob, resolve, snapshot } from "./bodies";
import { type Described, hold, report, sendJudged, treatmentOf } from "./guard";

const networkError = () => new TypeError("Failed to fetch");

/** Keeps the form that the page gave its options, since its own wrapper may lie beneath this one. */
function copyOptions(init: RequestInit | undefined): RequestInit | undefined {
  if (!init || is(init, Request)) return init;
  const copy = Object.assign(Object.create(Object.getPrototypeOf(init)), init) as RequestInit;
  if (init.body) copy.body = snapshot(init.body) as BodyInit;
  if (is(init.headers, Headers)) copy.headers = new Headers(init.headers);
  else if (init.headers && !(Symbol.iterator in init.headers)) copy.headers = { ...init.headers };
  return copy;
}

export function wrapFetch(): void {
  patch(window, "fetch", (call, args) => {
    const [input, init] = args as [unknown, RequestInit | undefined];
    const request = is(input, Request) ? input : undefined;
    const method = String(init?.method ?? request?.method ?? "GET").toUpperCase();
    const url = request?.url ?? resolve(input);
    const treatment = treatmentOf(method, url);
    const signal = init?.signal === undefined ? request?.signal : init.signal;
    if (treatment === "pass" || signal?.aborted) return call(args);
    if (treatment === "fail") return Promise.reject(networkError());

    let write: Described;
    try {
      const source = is(init, Request) ? init : init?.body == null && request;
      const payload = source ? source.clone().blob().then(payloadOfBlob) : payloadOf(init?.body);
      const headers = headersOf(new Headers(init?.headers ?? request?.headers), init?.body);
      write = { via: "fetch", method, url, headers, payload };
    } catch (error) {
      return Promise.reject(error);
    }
    if (treatment === "report") {
      report(write);
      return sendJudged(() => call(args));
    }

    const options = copyOptions(init);
    return new Promise((fulfil, reject) => {
      const abort = () => {
        giveUp();
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", abort);
      const giveUp = hold(write, (send) => {
        signal?.removeEventListener("abort", abort);
        // The page may have moved to another address meanwhile.
        const target = request ?? (resolve(input) === url ? input : url);
        if (send) fulfil((async () => sendJudged(() => call([target, options])))());
        else reject(networkError());
      });
    });
  });
}

export function wrapBeacon(): void {
  patch(Navigator.prototype, "sendBeacon", (call, args) => {
    const url = resolve(args[0]);
    const treatment = treatmentOf("POST", url);
    if (treatment === "pass") return call(args);
    if (treatment === "fail") return false;
    const body = snapshot(args[1]);
    const headers = headersOf(new Headers(), body);
    const write: Described = { via: "beacon", method: "POST", url, headers, payload: payloadOf(body) };
    if (treatment === "report") {
      report(write);
      return call(args);
    }
    hold(write, (send) => send && call([url, body]));
    return true;
  });
}
