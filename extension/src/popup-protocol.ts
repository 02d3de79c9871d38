// What the toolbar popup and the worker say to each other, through chrome.runtime.sendMessage.
import type { PopupState } from "./protocol.gen";

export type PopupReply = { state: PopupState; error?: string };

/** The worker broadcasts this when an open popup should ask for the state again. */
export const POPUP_CHANGED = "popup-changed";
