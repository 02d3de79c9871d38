// One frame of a tab, and the document that it shows.
import { ignore } from "../wait";
import { navigationEvents, onConnect } from "./events";
import type { Session } from "./protocol";
import { ownDocumentOf, World } from "./world";

export interface FrameInfo {
  id: string;
  parentId?: string;
  loaderId: string;
  url: string;
  urlFragment?: string;
  /** Set on the browser's error page. */
  unreachableUrl?: string;
}

export class Frame {
  url = "";
  documentId = "";
  errorOccurred = false;
  /** What the load that is under way has come to. */
  outcome: "nothing" | "committed" | "moved" = "committed";
  readonly worlds: World[] = [];

  constructor(
    private readonly tabId: number,
    private readonly id: string,
    readonly frameId: number,
    readonly parentFrameId: number,
    /** A frame moves to another session when it moves to another process. */
    public session: Session,
  ) {}

  details() {
    const { tabId, frameId, parentFrameId, documentId, url, errorOccurred } = this;
    return { tabId, frameId, parentFrameId, documentId, url, errorOccurred, documentLifecycle: "active" };
  }

  report(event: keyof typeof navigationEvents, error?: string): void {
    navigationEvents[event].fire({ ...this.details(), error });
  }

  commit(session: Session, { url, urlFragment = "", unreachableUrl }: FrameInfo): void {
    this.unload();
    this.session = session;
    this.url = unreachableUrl ?? url + urlFragment;
    this.documentId = crypto.randomUUID();
    this.errorOccurred = !!unreachableUrl;
    this.outcome = "committed";
    if (this.errorOccurred) this.report("onErrorOccurred", "the address could not be reached");
    else this.report("onCommitted");
  }

  unload(): void {
    this.documentId = "";
    for (const world of this.worlds.splice(0)) world.port.onDisconnect.fire();
  }

  async parsed(): Promise<void> {
    const { documentId } = this;
    await this.worlds.at(-1)?.findClosedRoots().catch(ignore);
    if (documentId === this.documentId && !this.errorOccurred) this.report("onDOMContentLoaded");
  }

  stopped(): void {
    if (this.outcome === "nothing") this.report("onErrorOccurred", "net::ERR_ABORTED");
    else if (this.outcome === "moved") this.report("onReferenceFragmentUpdated");
    else if (!this.errorOccurred) this.report("onCompleted");
  }

  /** Runs the wrappers in the page's own world. */
  async wrap(): Promise<void> {
    const { session } = this;
    if (this.parentFrameId < 0) {
      await session.send("Runtime.evaluate", { expression: BRIDGE_SCRIPTS.wrap });
      return;
    }
    const objectId = await ownDocumentOf(session, this.id);
    await session.send("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: `function () {\n${BRIDGE_SCRIPTS.wrap}}`,
    });
  }

  /** Starts the page script, and offers the worker its port. */
  async inject(): Promise<void> {
    const { tabId, frameId, documentId } = this;
    if (this.errorOccurred) throw new Error("it is an error page");
    const world = await World.start(this.session, this.id);
    const current = () => {
      if (documentId !== this.documentId) throw new Error("it was replaced");
    };
    current();
    this.worlds.push(world);
    const [origin] = await Promise.all([world.introduce(), world.findClosedRoots()]);
    current();
    onConnect.fire({ ...world.port, name: "page", sender: { tab: { id: tabId }, frameId, documentId, origin } });
  }
}
