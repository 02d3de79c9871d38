// What the toolbar popup and the worker say to each other, through chrome.runtime.sendMessage.

export interface PopupLease {
  id: string;
  origin: string;
  callerName?: string;
  interact: boolean;
  state: "active" | "paused" | "offered" | "taken-over" | "flagged" | "outside";
  note?: string;
  /** The label of the "continue" step, where there is one. */
  continue?: string;
  /** RFC 3339. */
  expires: string;
}

export interface PopupState {
  /** "no-host": the native host is not registered. "no-service": Bridge is not running. */
  link: "up" | "no-host" | "no-service" | "outdated";
  paused: boolean;
  callers: { id: string; name: string }[];
  lease?: PopupLease;
}

/** "attach" and "continue" are answered only once the owner has confirmed them in Bridge. */
export type PopupRequest =
  | { popup: "state"; tab: number }
  | { popup: "attach"; tab: number; interact: boolean; to?: string }
  | { popup: "steer"; tab: number; step: "detach" | "take-over" | "continue" };

export type PopupReply = { state: PopupState; error?: string };

/** The worker broadcasts this when an open popup should ask for the state again. */
export const POPUP_CHANGED = "popup-changed";
