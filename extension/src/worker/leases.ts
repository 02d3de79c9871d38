// Starts, changes and ends sessions as the service says, and shows each on its tab's badge.

import { Refusal } from "../channel";
import type { DriverPolicy, FormChange, Notice } from "../protocol.gen";
import { ignore } from "../wait";
import { watchChoosers } from "./choosers";
import { watchDialogs } from "./dialogs";
import { expectDownloads } from "./downloads";
import { NO_ACTION } from "./guard";
import { syncLogs } from "./logs";
import { originOf } from "./origins";
import { watchRequests } from "./requests";
import { watchSecrets } from "./secrets";
import { Session, sessions } from "./session";

/** Sends the service a notice. */
export type Emit = (notice: Notice) => void;

export function showBadge(tabId: number): void {
  const policy = sessions.get(tabId)?.policy;
  const leased = !!policy?.origins.length && policy.label !== "";
  const text = policy?.held ? "II" : "AI";
  chrome.action.setBadgeText({ tabId, text: leased ? text : "" }).catch(ignore);
  chrome.action.setTitle({ tabId, title: leased ? policy.label : "Bridge" }).catch(ignore);
  if (!leased) return;
  chrome.action.setBadgeBackgroundColor({ tabId, color: policy.held ? "#b45309" : "#15803d" }).catch(ignore);
  chrome.action.setBadgeTextColor({ tabId, color: "#ffffff" }).catch(ignore);
}

function start(tabId: number, id: string, policy: DriverPolicy, emit: Emit): Session {
  void sessions.get(tabId)?.end();
  const session = new Session(tabId, id, policy, (event, body) => emit({ lease: id, event, body }));
  sessions.set(tabId, session);
  for (const watch of [watchSecrets, watchDialogs, watchRequests, watchChoosers, expectDownloads]) watch(session);
  session.onPage<FormChange>("form", (notice) => session.usable && session.emit("form", notice));
  return session;
}

/** Applies a policy to a tab, and answers with the origin that the tab is at. */
export async function lease(tabId: number, id: string, policy: DriverPolicy, emit: Emit): Promise<{ origin: string }> {
  const known = sessions.get(tabId);
  const session = known?.lease === id ? known : start(tabId, id, policy, emit);
  session.policy = policy;
  session.frames.prune();
  const tab = await chrome.tabs.get(tabId).catch(ignore);
  if (!tab) {
    await release(tabId, id);
    throw new Refusal("closed", "the tab is closed");
  }
  const origin = originOf(tab.url || tab.pendingUrl);
  if (!session.grants(origin)) revokeAccess(session);
  showBadge(tabId);
  if (!session.usable) {
    session.guard.sync();
    if (!session.guard.active) await session.debugger.detach();
    return { origin };
  }
  // The browser's memory saver may have unloaded the tab.
  if (tab.discarded) await chrome.tabs.reload(tabId);
  await session.debugger.attach();
  syncLogs(session);
  session.guard.sync();
  // The last lease's actions may still set off writes.
  if (session !== known && policy.guarded) void session.guard.raise(NO_ACTION);
  // A page that is busy or shows a dialog gets its script when it can.
  session.frames.injectAll().catch(ignore);
  return { origin };
}

/** Stops all access to a tab that is outside its origins. The session stays, to report where the tab goes. */
export function revokeAccess(session: Session): void {
  session.policy = { ...session.policy, origins: [], held: true };
  session.frames.prune();
  void session.debugger.detach();
}

/** `lost` means that the service did not ask for it, so the page goes on failing writes for a while. */
export async function release(tabId: number, id: string, lost = false): Promise<void> {
  const session = sessions.get(tabId);
  if (session?.lease !== id) return;
  if (lost) session.guard.lose();
  session.policy = { ...session.policy, held: true, guarded: false };
  session.guard.lower();
  const detached = session.end();
  showBadge(tabId);
  await detached;
}

export function releaseAll(): void {
  for (const session of sessions.values()) void release(session.tabId, session.lease, true);
}

/** Removes the badges and debugger attachments of a worker that was stopped mid-lease. */
export async function clearLeftovers(): Promise<void> {
  const tabs = await chrome.tabs.query({});
  const clear = async ({ id: tabId }: chrome.tabs.Tab) => {
    if (tabId === undefined) return;
    if (await chrome.action.getBadgeText({ tabId })) showBadge(tabId);
    // A tab that was only guarded has no badge.
    await chrome.debugger.detach({ tabId });
  };
  await Promise.allSettled(tabs.map(clear));
}
