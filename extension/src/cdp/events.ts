// The events of the extension API that the tabs raise.
import { Signal } from "./port";

type Navigation = [details: { tabId: number; frameId: number; error?: string }];

export const navigationEvents = {
  onBeforeNavigate: new Signal<Navigation>(),
  onCommitted: new Signal<Navigation>(),
  onDOMContentLoaded: new Signal<Navigation>(),
  onCompleted: new Signal<Navigation>(),
  onErrorOccurred: new Signal<Navigation>(),
  onReferenceFragmentUpdated: new Signal<Navigation>(),
};

export const onPopup = new Signal<[{ sourceTabId: number; tabId: number; url: string }]>();
export const onUpdated = new Signal<[tabId: number, change: { url?: string; title?: string }, tab: object]>();
export const onRemoved = new Signal<[tabId: number]>();
export const onDebuggerEvent = new Signal<[{ tabId: number; sessionId?: string }, method: string, params: unknown]>();
export const onConnect = new Signal<[port: object]>();
