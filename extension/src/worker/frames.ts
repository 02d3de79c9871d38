// The page scripts of one leased tab: one for each frame that is inside the granted origins.
import { Channel, Refusal } from "../channel";
import { ignore, within } from "../wait";
import { refuseBusy } from "./debugger";
import { inheritsOrigin, originOf } from "./origins";
import type { Session } from "./session";

export const TOP_FRAME = 0;
const CONNECT_TIMEOUT_MS = 15_000;

interface Document {
  frameId: number;
  parentFrameId: number;
  documentId: string;
  url: string;
}

interface Script {
  documentId: string;
  connected: PromiseWithResolvers<chrome.runtime.Port>;
  dropped: PromiseWithResolvers<void>;
  ready: Promise<Channel>;
  port?: chrome.runtime.Port;
  channel?: Channel;
  /** Settles once the wrappers are in the page's own world. */
  wrapped?: Promise<unknown>;
}

const unloaded = () => new Refusal("unloaded", "the page changed while Bridge was using it; take a new snapshot");
const withheld = () => new Refusal("withheld", "that document is outside the granted origins");

/** False for a document that is cached or prerendered. Only Chrome reports those. */
export function isActive({ documentLifecycle = "active" }: { documentLifecycle?: string }): boolean {
  return documentLifecycle === "active";
}

export class Frames {
  private readonly scripts = new Map<number, Script>();

  constructor(private readonly session: Session) {}

  async call<T>(frameId: number, op: string, args?: unknown): Promise<T> {
    return (await this.channel(frameId)).call<T>(op, args);
  }

  /** The frames whose script is running. */
  ids(): number[] {
    return [...this.scripts].filter(([, script]) => script.channel).map(([id]) => id);
  }

  /** Calls an operation in every running script, ahead of whatever is sent next. */
  tellAll(op: string, args: unknown): Promise<unknown> {
    return Promise.allSettled([...this.scripts.values()].map(({ channel }) => channel?.call(op, args)));
  }

  /** Wraps the documents whose script started before the lease could act. */
  wrapAll(): void {
    for (const script of this.scripts.values()) if (script.channel) this.wrap(script);
  }

  private wrap(script: Script): void {
    if (!this.session.guard.active) return;
    const target = { tabId: this.session.tabId, documentIds: [script.documentId] };
    script.wrapped ??= chrome.scripting
      .executeScript({ target, files: ["wrap.js"], world: "MAIN", injectImmediately: true })
      .catch(ignore);
  }

  /** Starts the script in every granted frame that lacks it. */
  async injectAll(): Promise<void> {
    const documents = (await chrome.webNavigation.getAllFrames({ tabId: this.session.tabId })) ?? [];
    const active = documents.filter(isActive);
    await Promise.allSettled(active.map((frame) => this.inject(frame)));
  }

  /** Starts the script in a frame's document, if that is granted and lacks it. */
  inject(document: Document): Promise<Channel> {
    const known = this.scripts.get(document.frameId);
    if (known?.documentId === document.documentId) return known.ready;
    if (known) this.drop(document.frameId, known);
    const inherits = document.frameId !== TOP_FRAME && inheritsOrigin(document.url);
    if (!inherits && !this.session.grants(originOf(document.url))) return Promise.reject(withheld());
    const script: Script = {
      documentId: document.documentId,
      connected: Promise.withResolvers(),
      dropped: Promise.withResolvers(),
      ready: Promise.resolve().then(() => this.launch(document, script)),
    };
    this.scripts.set(document.frameId, script);
    script.connected.promise.catch(ignore);
    script.ready.catch(() => this.drop(document.frameId, script));
    return script.ready;
  }

  /** Takes the port that a newly injected script opened. */
  accept(port: chrome.runtime.Port): void {
    const script = this.scripts.get(port.sender?.frameId ?? -1);
    if (!script || script.port || script.documentId !== port.sender?.documentId) {
      port.disconnect();
      return;
    }
    script.port = port;
    script.connected.resolve(port);
  }

  /** Ends the scripts of documents whose origin is not granted any more. */
  prune(): void {
    for (const [frameId, script] of this.scripts) {
      if (!this.session.grants(script.port?.sender?.origin ?? "")) this.drop(frameId, script);
    }
  }

  private async channel(frameId: number): Promise<Channel> {
    const known = this.scripts.get(frameId);
    if (known) return known.ready;
    const frame = await chrome.webNavigation.getFrame({ tabId: this.session.tabId, frameId }).catch(ignore);
    if (!frame) throw unloaded();
    if (frame.errorOccurred && frameId === TOP_FRAME) {
      return this.inject({ ...frame, frameId }).catch(() => {
        throw new Refusal("error_page", "the tab shows the browser's error page; navigate again");
      });
    }
    return this.inject({ ...frame, frameId });
  }

  private async launch({ frameId, parentFrameId, documentId }: Document, script: Script): Promise<Channel> {
    const parent = frameId === TOP_FRAME ? undefined : await this.channel(parentFrameId);
    const target = { tabId: this.session.tabId, documentIds: [documentId] };
    this.wrap(script);
    const injected = chrome.scripting.executeScript({ target, files: ["page.js"], injectImmediately: true }).then(
      () => script.connected.promise,
      (error: Error) => Promise.reject(new Refusal("unloaded", `Bridge cannot reach this page: ${error.message}`)),
    );
    const port = await within(CONNECT_TIMEOUT_MS, Promise.race([injected, script.connected.promise]), refuseBusy);
    // The browser vouches for this origin; an address alone does not show a sandbox.
    const origin = port.sender?.origin ?? "";
    if (!this.session.grants(origin)) throw withheld();
    if (this.scripts.get(frameId) !== script) throw unloaded();

    const channel = new Channel(port, (event, body) => this.session.handlePageEvent(event, body, documentId));
    script.channel = channel;
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      this.drop(frameId, script);
    });
    const { known, guard } = this.session;
    this.wrap(script);
    await channel.call("start", { secrets: known.list(), written: known.guesses, guard: guard.state });
    await Promise.race([script.wrapped, script.dropped.promise]);
    if (parent) {
      const token = crypto.randomUUID();
      await parent.call("frame.expect", { token, frame: frameId, origin });
      await channel.call("frame.announce", { token });
      await parent.call("frame.await", { token });
    }
    return channel;
  }

  private drop(frameId: number, script: Script): void {
    // An injection into a document that has gone into the back/forward cache never settles.
    script.connected.reject(unloaded());
    script.dropped.resolve();
    script.port?.disconnect();
    script.channel?.close(unloaded());
    this.session.handlePageEvent("unloaded", {}, script.documentId);
    if (this.scripts.get(frameId) !== script) return;
    this.scripts.delete(frameId);
    for (const other of this.scripts.values()) other.channel?.notify("frame.unlink", { frame: frameId });
  }
}
