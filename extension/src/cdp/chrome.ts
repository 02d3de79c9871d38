// The part of the extension API that the worker uses, made of DevTools calls.
import { ignore } from "../wait";
import { navigationEvents, onConnect, onDebuggerEvent, onPopup, onRemoved, onUpdated } from "./events";
import { newPort, Signal } from "./port";
import { browser } from "./protocol";
import { type Tab, tabs } from "./tab";

declare const bridgeToService: (message: string) => void;

export const servicePort = newPort((message) => bridgeToService(JSON.stringify(message)));

const connecting = Promise.withResolvers<boolean>();
/** Resolves once the worker listens to the service. */
export const connected = connecting.promise;

function connectNative() {
  connecting.resolve(true);
  return servicePort;
}

const nothing = async () => undefined;
const never = new Signal();
// This page ends with its link to the service, so nothing needs to be stored.
const noStorage = { get: async () => ({}), set: nothing, remove: nothing };

function tabOf(id: number): Tab {
  const tab = tabs.get(id);
  if (!tab) throw new Error("the tab is closed");
  return tab;
}

const framesOf = (tabId: number) => [...(tabs.get(tabId)?.frames.values() ?? [])];

async function navigate(id: number, { url }: { url?: string }) {
  // The reply comes only once the load commits, which a dialog can hold up for good.
  if (url) tabOf(id).session.send("Page.navigate", { url }).catch(ignore);
  return tabOf(id).describe();
}

const encoderUrl = URL.createObjectURL(new Blob([BRIDGE_SCRIPTS.encoder], { type: "text/javascript" }));
let encoder: Worker | undefined;

// Downloads are refused on these routes, and the worker is told so in the browser's way.
const onDownloadChanged = new Signal<[{ id: string; state: { current: string } }]>();
onDebuggerEvent.addListener((_tab, method, params) => {
  if (method !== "Page.downloadWillBegin") return;
  queueMicrotask(() => onDownloadChanged.fire({ id: (params as { url: string }).url, state: { current: "ended" } }));
});

const api = {
  runtime: { connectNative, sendMessage: nothing, onConnect, onMessage: never, onStartup: never },
  alarms: { create: nothing, onAlarm: never },
  storage: { session: noStorage, local: noStorage },
  action: { setBadgeText: nothing, setTitle: nothing, setBadgeBackgroundColor: nothing, setBadgeTextColor: nothing },
  windows: { get: nothing, update: nothing },
  tabs: {
    query: async () => [],
    async get(id: number) {
      const { targetId } = tabOf(id);
      const found = await browser.send<{ targetInfo: { title: string } }>("Target.getTargetInfo", { targetId });
      return tabOf(id).describe(found.targetInfo.title);
    },
    // Each window was made with the one blank tab that it will ever get.
    create: ({ windowId, url }: { windowId: number; url: string }) => navigate(windowId, { url }),
    update: navigate,
    onUpdated,
    onRemoved,
    onReplaced: never,
  },
  webNavigation: {
    ...navigationEvents,
    onCreatedNavigationTarget: onPopup,
    getAllFrames: async ({ tabId }: { tabId: number }) => framesOf(tabId).map((frame) => frame.details()),
    getFrame: async ({ tabId, frameId }: { tabId: number; frameId: number }) =>
      framesOf(tabId)
        .find((frame) => frame.frameId === frameId)
        ?.details(),
  },
  scripting: {
    async executeScript({ target, world }: { target: { tabId: number; documentIds: string[] }; world?: string }) {
      const frame = framesOf(target.tabId).find(({ documentId }) => target.documentIds.includes(documentId));
      if (!frame) throw new Error("it was replaced");
      await (world === "MAIN" ? frame.wrap() : frame.inject());
    },
  },
  debugger: {
    async attach({ tabId }: { tabId: number }) {
      tabOf(tabId).leased = true;
      // Nobody but the agent can answer a dialog that opened before the lease.
      const { dialog } = tabOf(tabId);
      if (dialog) onDebuggerEvent.fire({ tabId }, "Page.javascriptDialogOpening", dialog);
    },
    async detach({ tabId }: { tabId: number }) {
      const { session, inner } = tabOf(tabId);
      session.send("Page.stopScreencast").catch(ignore);
      session.send("Network.setBypassServiceWorker", { bypass: false }).catch(ignore);
      for (const each of [session, ...inner.values()]) each.send("Fetch.disable").catch(ignore);
    },
    async sendCommand({ tabId, sessionId }: { tabId: number; sessionId?: string }, method: string, params: object) {
      const tab = tabOf(tabId);
      // The tab follows and starts all its frames by itself.
      const own = method === "Target.setAutoAttach" || method === "Runtime.runIfWaitingForDebugger";
      if (own && !sessionId) for (const id of tab.inner.keys()) tab.announce(id);
      return own ? undefined : (sessionId ? tab.inner.get(sessionId) : tab.session)?.send(method, params);
    },
    onEvent: onDebuggerEvent,
    onDetach: never,
  },
  offscreen: {
    createDocument: async ({ url }: { url: string }) => (encoder = new Worker(encoderUrl, { name: url.split("?")[1] })),
    closeDocument: async () => encoder?.terminate(),
  },
  downloads: {
    onChanged: onDownloadChanged,
    search: async ({ id: url }: { id: string }) => [
      { url, filename: "", state: "interrupted", error: "only the owner's own browser saves downloads" },
    ],
  },
};

Object.assign(globalThis, { chrome: api });
