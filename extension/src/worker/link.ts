// The link to the service, through the native host. It comes back by itself.

import { Channel } from "../channel";
import { POPUP_CHANGED } from "../popup-protocol";
import type { PopupState } from "../protocol.gen";
import { ignore } from "../wait";
import { dispatch } from "./commands";
import { releaseAll } from "./leases";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;

let channel: Channel | undefined;
let greeted = false;
let retryMs = FIRST_RETRY_MS;

export function linkState(): PopupState["link"] {
  if (!channel) return "no-host";
  return greeted ? "up" : "no-service";
}

export function callService<T>(method: string, body: unknown): Promise<T> {
  return channel && greeted ? channel.call<T>(method, body) : Promise.reject(new Error("Bridge is not connected"));
}

function refreshPopup(): void {
  chrome.runtime.sendMessage(POPUP_CHANGED).catch(ignore);
}

export function connect(): void {
  if (channel) return;
  const port = chrome.runtime.connectNative(BRIDGE_HOST);
  const opened: Channel = new Channel(port, async (method, body, id) => {
    greeted = true;
    retryMs = FIRST_RETRY_MS;
    const result = await dispatch(method, body, id, (notice) => opened.notify("event", notice));
    if (method === "hello" || method === "lease" || method === "release") refreshPopup();
    return result;
  });
  channel = opened;
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    opened.close(new Error("the connection to Bridge closed"));
    channel = undefined;
    releaseAll();
    if (greeted) refreshPopup();
    greeted = false;
    // Calling the browser keeps this worker awake, so a host that is registered later is found at once.
    setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
  });
}
