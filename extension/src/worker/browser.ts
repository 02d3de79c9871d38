// Commands about the browser as a whole, and those that start and end a lease.

import type { Handlers } from "../channel";
import type { BrowserCommands, DriverTabInfo } from "../protocol.gen";
import { redactText, redactUrl } from "../redact/text";
import { within } from "../wait";
import { type Emit, lease, release } from "./leases";
import { originOf } from "./origins";
import { scrub, scrubUrl } from "./secrets";
import { sessions } from "./session";

function brand(): string {
  const { userAgentData } = navigator as { userAgentData?: { brands: { brand: string }[] } };
  const brands = userAgentData?.brands.map((entry) => entry.brand) ?? [];
  return brands.find((name) => name !== "Chromium" && !/^Not.A.Brand/i.test(name.trim())) ?? "Chromium";
}

export function describeTab(tab: chrome.tabs.Tab): DriverTabInfo {
  const session = sessions.get(tab.id ?? -1);
  const [title, url] = [tab.title ?? "", tab.url || (tab.pendingUrl ?? "")];
  return {
    id: tab.id ?? -1,
    title: session ? scrub(session, title) : redactText(title),
    url: session ? scrubUrl(session, url) : redactUrl(url),
    origin: originOf(url),
  };
}

export const browserCommands = {
  async hello(_emit, { build }) {
    // The service keeps the unpacked folder current, so one reload usually brings the new build.
    if (build && build !== BRIDGE_BUILD && (await chrome.storage.local.get("reloadedFor")).reloadedFor !== build) {
      await chrome.storage.local.set({ reloadedFor: build });
      chrome.runtime.reload();
    }
    return { build: BRIDGE_BUILD, name: BRIDGE_BROWSER || brand() };
  },

  /** The most recently used tab comes first. */
  async tabs() {
    const tabs = await chrome.tabs.query({ url: ["http://*/*", "https://*/*"] });
    tabs.sort((a, b) => Number(b.active) - Number(a.active) || (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
    return tabs.map(describeTab);
  },

  /** Answers once the tab shows its first page, or has failed to. */
  async open(_emit, { url, windowId }) {
    if (!originOf(url)) throw new Error("only an HTTP(S) address can be opened");
    const shown = Promise.withResolvers<void>();
    const created = chrome.tabs.create({ url, windowId, active: false });
    const onShown = async ({ tabId, frameId }: { tabId: number; frameId: number }) => {
      if (frameId === 0 && tabId === (await created).id) shown.resolve();
    };
    const events = [chrome.webNavigation.onDOMContentLoaded, chrome.webNavigation.onErrorOccurred];
    for (const event of events) event.addListener(onShown);
    await within(10_000, shown.promise);
    for (const event of events) event.removeListener(onShown);
    return describeTab(await chrome.tabs.get((await created).id ?? -1));
  },

  redactUrl: (_emit, { url }) => redactUrl(url),
  lease: (emit, { tab, lease: id, args }) => lease(tab, id, args, emit),
  release: (_emit, { tab, lease: id }) => release(tab, id),

  /** Brings a tab to the front. */
  async show(_emit, { tab }) {
    const shown = await chrome.tabs.update(tab, { active: true });
    if (shown) await chrome.windows.update(shown.windowId, { focused: true });
  },
} satisfies Handlers<BrowserCommands, [Emit]>;
