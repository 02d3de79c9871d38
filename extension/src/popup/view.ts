// Fills popup.html from the state. Everything goes in as text: names and notes can come from agents and pages.

import type { LeaseInfo, LeaseState, PopupState } from "../protocol.gen";

export function element<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`popup.html has no ${kind.name} #${id}`);
  return found;
}

export function show(id: string, shown: boolean): void {
  element(id, HTMLElement).hidden = !shown;
}

/** Sets an element's text, and hides the element when there is none. */
export function write(id: string, text = ""): void {
  element(id, HTMLElement).textContent = text;
  show(id, text !== "");
}

type Obstacle = [title: string, fix: string];

const brokenLinks: Record<Exclude<PopupState["link"], "up">, Obstacle> = {
  "no-host": [
    "This browser is not registered",
    "In Bridge, open Set up and choose this browser. Or run “bridge browser register”.",
  ],
  "no-service": ["Bridge is not running", "Start the Bridge app, or run “bridge serve”. This connects by itself."],
  outdated: ["This extension is out of date", "Go to chrome://extensions and reload Bridge."],
};

const standings: Record<LeaseState, string> = {
  active: "An agent has this tab",
  offered: "This tab is on offer",
  paused: "This tab is on hold",
  "taken-over": "This tab is in your hands",
  flagged: "This tab is held for review",
  outside: "This tab left the site",
};

const levels: Record<string, string> = {
  read: "Read only",
  "ask-each-step": "Ask each step",
  browse: "Browse",
  edit: "Edit",
};

function obstacle(state: PopupState, origin: string | undefined): Obstacle | undefined {
  if (state.link !== "up") return brokenLinks[state.link];
  if (state.paused)
    return ["Bridge is paused", "No agent can see or do anything. Choose Resume in Bridge’s tray menu."];
  if (state.blocked)
    return ["This site is blocked", "No agent can be given it. You can unblock it in Bridge, under Access."];
  if (!origin && !state.lease) return ["This tab cannot be attached", "Switch to a tab that shows a web page."];
  return undefined;
}

/** origin is the tab's, if it shows a web page. */
export function render(state: PopupState, origin: string | undefined): void {
  const [status, tone] =
    state.link !== "up" ? ["Not connected", "bad"] : state.paused ? ["Paused", "caution"] : ["Connected", "good"];
  write("link", status);
  element("link", HTMLElement).className = `pill ${tone}`;

  const blocked = obstacle(state, origin);
  show("blocked", blocked !== undefined);
  show("offer", !blocked && !state.lease);
  show("lease", !blocked && state.lease !== undefined);
  if (blocked) {
    write("blocked-title", blocked[0]);
    write("blocked-fix", blocked[1]);
  } else if (state.lease) {
    renderLease(state.lease);
  } else {
    write("site", `An agent has it while it stays on ${site(origin ?? "")}.`);
    renderCallers(state.callers);
  }
}

function site(origin: string): string {
  return origin.replace(/^https:\/\//, "");
}

function renderCallers(callers: PopupState["callers"]): void {
  const select = element("caller", HTMLSelectElement);
  const chosen = select.value;
  const options = callers.map(({ id, name }) => new Option(name, id, false, id === chosen));
  select.replaceChildren(...(options.length > 0 ? options : [new Option("The next agent to ask", "")]));
  select.disabled = options.length === 0;
}

function renderLease(lease: LeaseInfo): void {
  write("standing", standings[lease.state]);
  write("holder", lease.callerName || "The next agent to ask");
  write("origin", site(lease.origin));
  write("rights", levels[lease.level]);
  write("left", `${Math.max(0, Math.ceil((Date.parse(lease.expires) - Date.now()) / 60_000))} min`);
  write("note", lease.note);
  write("continue", lease.continue);
  show("take-over", lease.state === "active");
}
