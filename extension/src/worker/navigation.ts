// Follows leased tabs from page to page, and stops access the moment that one leaves its origins.
import type { Loading } from "../protocol.gen";
import { ignore } from "../wait";
import { describeTab } from "./browser";
import { isActive, TOP_FRAME } from "./frames";
import { release, revokeAccess, showBadge } from "./leases";
import { originOf } from "./origins";
import { type Session, sessions } from "./session";

interface Details {
  tabId: number;
  frameId: number;
  error?: string;
}

function arrive(session: Session, url: string): void {
  const origin = originOf(url);
  if (!session.grants(origin)) revokeAccess(session);
  session.emit("moved", { origin });
  showBadge(session.tabId);
}

function report(phase: Loading["phase"]) {
  return ({ tabId, frameId, error }: Details) => {
    const session = sessions.get(tabId);
    if (session?.usable) session.emit("loading", { frame: frameId, phase, error });
  };
}

function close(tabId: number): void {
  const session = sessions.get(tabId);
  session?.emit("closed", undefined);
  if (session) void release(tabId, session.lease);
}

export function watchNavigation(): void {
  const { webNavigation, tabs } = chrome;
  webNavigation.onCommitted.addListener((details) => {
    const session = sessions.get(details.tabId);
    if (!session || !isActive(details)) return;
    if (details.frameId === TOP_FRAME) arrive(session, details.url);
    report("committed")(details);
    session.frames.inject(details).catch(ignore);
  });
  webNavigation.onBeforeNavigate.addListener(report("started"));
  webNavigation.onDOMContentLoaded.addListener(report("parsed"));
  webNavigation.onCompleted.addListener(report("complete"));
  webNavigation.onErrorOccurred.addListener(report("failed"));
  webNavigation.onReferenceFragmentUpdated.addListener(report("moved"));
  webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
    const session = sessions.get(sourceTabId);
    if (session?.usable) session.emit("popup", { tab: tabId, origin: originOf(url) });
  });

  tabs.onUpdated.addListener((tabId, change, tab) => {
    const session = sessions.get(tabId);
    if (!session) return;
    // An error page changes the address without a commit.
    if (change.url) arrive(session, change.url);
    if (change.title && session.usable) session.emit("titled", { title: describeTab(tab).title });
    // The browser drops a tab's badge at each navigation.
    if (change.status) showBadge(tabId);
  });
  tabs.onRemoved.addListener(close);
  tabs.onReplaced.addListener((_added, removed) => close(removed));
}
