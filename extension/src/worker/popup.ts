// Passes the toolbar popup's requests on to the service, which decides them.

import { failureOf } from "../channel";
import type { PopupReply } from "../popup-protocol";
import type { PopupRequest, PopupState } from "../protocol.gen";
import { ignore } from "../wait";
import { callService, connect, linkState } from "./link";

async function answer(request: PopupRequest): Promise<PopupReply> {
  const { tab } = request;
  const error =
    request.popup === "state"
      ? undefined
      : await callService(`popup.${request.popup}`, request).then(ignore, (failure) => failureOf(failure).message);
  const state = await callService<PopupState>("popup.state", { tab }).catch(ignore);
  const unlinked = { link: linkState(), paused: false, callers: [] };
  connect();
  return { state: state ?? unlinked, ...(error ? { error } : {}) };
}

export function answerPopup(
  request: PopupRequest | undefined,
  sender: chrome.runtime.MessageSender,
  reply: (answer: PopupReply) => void,
): boolean {
  // A page script shares this channel, and runs in a process that a site may control.
  if (!request?.popup || !sender.url?.startsWith(chrome.runtime.getURL("popup.html"))) return false;
  void answer(request).then(reply);
  return true;
}
