// One tab that Bridge opened, followed through every process that shows a frame of it.
import { ignore } from "../wait";
import { AUTO_ATTACH } from "../worker/debugger";
import { onDebuggerEvent, onPopup, onRemoved, onUpdated } from "./events";
import { Frame, type FrameInfo } from "./frame";
import { browser, Session } from "./protocol";

interface FrameTree {
  frame: FrameInfo;
  childFrames?: FrameTree[];
}

interface TargetInfo {
  targetId: string;
  type: string;
  title: string;
  url: string;
  openerId?: string;
}

type InFrame<T = unknown> = T & { frameId: string };

export const tabs = new Map<number, Tab>();
let lastId = 0;

export class Tab {
  readonly id = ++lastId;
  readonly frames = new Map<string, Frame>();
  /** The sessions of its frames that run in other processes, by id. */
  readonly inner = new Map<string, Session>();
  /** The notice of the dialog that is open. */
  dialog: unknown;
  leased = false;

  private constructor(
    readonly targetId: string,
    readonly session: Session,
  ) {
    tabs.set(this.id, this);
    session.events.addListener((method, params) => {
      if (!method.startsWith("Target.")) onDebuggerEvent.fire({ tabId: this.id }, method, params);
    });
    const gone = () => tabs.delete(this.id) && onRemoved.fire(this.id);
    session.on({
      "Page.javascriptDialogOpening": (notice: unknown) => {
        this.dialog = notice;
        // A first page that opens with a dialog gets no further until it is leased, so it counts as shown.
        if (!this.leased) this.frames.get(targetId)?.report("onDOMContentLoaded");
      },
      "Page.javascriptDialogClosed": () => (this.dialog = undefined),
      "Inspector.targetCrashed": gone,
      closed: gone,
    });
  }

  static async attach(targetId: string): Promise<Tab> {
    const attached = await browser.send<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
    const tab = new Tab(targetId, new Session(attached.sessionId));
    await tab.follow(tab.session);
    return tab;
  }

  describe(title = "") {
    return { id: this.id, windowId: this.id, active: true, title, url: this.frames.get(this.targetId)?.url };
  }

  private followInner(sessionId: string): void {
    const session = new Session(sessionId);
    this.inner.set(sessionId, session);
    const forward = (method: string) => (params: unknown) =>
      onDebuggerEvent.fire({ tabId: this.id, sessionId }, method, params);
    session.on({
      "Fetch.requestPaused": forward("Fetch.requestPaused"),
      "Page.fileChooserOpened": forward("Page.fileChooserOpened"),
      closed: () => this.inner.delete(sessionId),
    });
    this.announce(sessionId);
    this.follow(session).catch(ignore);
  }

  /** Tells the worker of a frame's session. */
  announce(sessionId: string): void {
    onDebuggerEvent.fire({ tabId: this.id }, "Target.attachedToTarget", { sessionId, targetInfo: { type: "iframe" } });
  }

  private async follow(session: Session): Promise<void> {
    const frame = ({ frameId }: InFrame) => this.frames.get(frameId);
    session.on({
      "Page.frameNavigated": (event: { frame: FrameInfo }) => this.commit(session, event.frame),
      "Page.frameStartedLoading": (event: InFrame) => {
        Object.assign(frame(event) ?? {}, { outcome: "nothing" });
        frame(event)?.report("onBeforeNavigate");
      },
      "Page.navigatedWithinDocument": (event: InFrame<{ url: string }>) => {
        const moved = frame(event);
        if (moved) moved.url = event.url;
        if (moved?.outcome === "nothing") moved.outcome = "moved";
      },
      "Page.lifecycleEvent": (event: InFrame<{ name: string }>) =>
        event.name === "DOMContentLoaded" && frame(event)?.parsed(),
      "Page.frameStoppedLoading": (event: InFrame) => frame(event)?.stopped(),
      "Page.frameDetached": (event: InFrame<{ reason: string }>) =>
        event.reason === "remove" && this.remove(event.frameId),
      "Runtime.bindingCalled": ({ payload }: { payload: string }) => {
        for (const { worlds } of this.frames.values()) for (const world of worlds) world.receive(payload);
      },
      "Target.attachedToTarget": ({ sessionId, targetInfo }: { sessionId: string; targetInfo: TargetInfo }) => {
        if (targetInfo.type === "iframe") this.followInner(sessionId);
        else new Session(sessionId).send("Runtime.runIfWaitingForDebugger").catch(ignore);
      },
    });
    const note = ({ frame: info, childFrames = [] }: FrameTree) => {
      if (info.url && this.frames.get(info.id)?.session !== session) this.commit(session, info);
      childFrames.forEach(note);
    };
    await Promise.all([
      session.send("Page.enable"),
      session.send<{ frameTree: FrameTree }>("Page.getFrameTree").then(({ frameTree }) => note(frameTree)),
      session.send("Page.setLifecycleEventsEnabled", { enabled: true }),
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: BRIDGE_SCRIPTS.unseal, runImmediately: true }),
      session.send("Target.setAutoAttach", AUTO_ATTACH),
      session.send("Runtime.runIfWaitingForDebugger"),
    ]);
  }

  private commit(session: Session, info: FrameInfo): void {
    const top = info.id === this.targetId;
    const parent = this.frames.get(info.parentId ?? "")?.frameId ?? -1;
    const frame = this.frames.get(info.id) ?? new Frame(this.id, info.id, top ? 0 : ++lastId, parent, session);
    this.frames.set(info.id, frame);
    this.removeChildren(frame);
    frame.commit(session, info);
    if (top) onUpdated.fire(this.id, { url: frame.url }, this.describe());
  }

  private remove(id: string): void {
    const frame = this.frames.get(id);
    this.frames.delete(id);
    frame?.unload();
    if (frame) this.removeChildren(frame);
  }

  private removeChildren({ frameId }: Frame): void {
    for (const [id, child] of this.frames) if (child.parentFrameId === frameId) this.remove(id);
  }
}

const showing = (targetId?: string) => [...tabs.values()].find((tab) => tab.targetId === targetId);
const popups = new Set<string>();

async function noteTarget({ targetInfo: { targetId, title, url, openerId } }: { targetInfo: TargetInfo }) {
  const tab = showing(targetId);
  if (tab) onUpdated.fire(tab.id, { title }, tab.describe(title));
  const opener = showing(openerId);
  if (!opener || !url || popups.has(targetId)) return;
  popups.add(targetId);
  const popup = await Tab.attach(targetId).catch(ignore);
  if (popup) onPopup.fire({ sourceTabId: opener.id, tabId: popup.id, url });
}

browser.on({
  "Target.targetCreated": noteTarget,
  "Target.targetInfoChanged": noteTarget,
  "Target.targetDestroyed": ({ targetId }: { targetId: string }) => popups.delete(targetId),
});
void browser.send("Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }] });
