// Captures a tab together with proof of where its secrets were.
//
// A picture shows the page as it was some unknown time ago, so rectangles that are measured when it
// arrives prove nothing. Instead the page records every place that its secrets take during an epoch,
// and a picture is used only if it was drawn within that epoch.
import { Refusal } from "../../channel";
import { project, type Report, type Size, type View } from "../../pixels/box";
import type { Shot } from "../../pixels/paint";
import { ignore } from "../../wait";
import type { Session } from "../session";
import { jpegSize } from "./jpeg";
import { type Epochs, endEpoch, readReport, startEpoch } from "./reports";
import { type Frame, JPEG, Screencast } from "./screencast";

/** A tab that takes this long to draw may be in a window that another one covers. */
const SLOW_DRAW_MS = 400;
const SIZE_TOLERANCE = 4;

export interface CapturedShot extends Shot {
  /** From the page's CSS pixels to the capture's. */
  view: View;
}

/** How many of a capture's pixels make one of the report's, or undefined if the two do not fit. */
function ratioOf(size: Size, { sizes }: Report): number | undefined {
  const fits = (viewport: Size, ratio: number) =>
    Math.abs(viewport.width * ratio - size.width) + Math.abs(viewport.height * ratio - size.height) <= SIZE_TOLERANCE;
  if (sizes.some((viewport) => fits(viewport, 1))) return 1;
  const [only, other] = sizes;
  return only && !other && fits(only, size.width / only.width) ? size.width / only.width : undefined;
}

function shotOf(jpeg: string, report: Report): CapturedShot | undefined {
  const size = jpegSize(jpeg);
  const unit = ratioOf(size, report) ?? (report.boxes.length === 0 ? 1 : undefined);
  if (!unit) return undefined;
  const covers = report.boxes.map((box) => project(box, { x: 0, y: 0, unit }));
  return { jpeg, size, covers, view: { ...report.view, unit: report.view.unit * unit } };
}

async function isOutOfSight({ tabId }: Session): Promise<boolean> {
  const tab = await chrome.tabs.get(tabId).catch(ignore);
  return !tab?.active || (await chrome.windows.get(tab.windowId).catch(ignore))?.state === "minimized";
}

const capturers = new WeakMap<Session, Capturer>();

export class Capturer {
  readonly screencast: Screencast;
  /** The epochs in which nothing secret has moved, and a time after which all that is drawn belongs to them. */
  private steady: { epochs: Epochs; since: number } | undefined;
  private users = 0;
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(private readonly session: Session) {
    this.screencast = new Screencast(session.debugger);
  }

  static of(session: Session): Capturer {
    const capturer = capturers.get(session) ?? new Capturer(session);
    capturers.set(session, capturer);
    return capturer;
  }

  get isSteady(): boolean {
    return !!this.steady;
  }

  /** Each call needs a `release`, also if it fails. */
  async acquire(): Promise<void> {
    this.users++;
    const { debugger: devtools } = this.session;
    if (!(await devtools.attach())) {
      throw new Refusal(
        "no_debugger",
        `pictures need the browser's debugger, which is unavailable (${devtools.unavailable})`,
      );
    }
    this.session.assertUsable();
  }

  release(): void {
    if (--this.users > 0) return;
    this.steady = undefined;
    this.screencast.keepDrawing(false);
    endEpoch(this.session);
  }

  /** Has the page drawn anew within a new epoch. Undefined if the tab navigated or was resized meanwhile. */
  takeShot({ thorough = false } = {}): Promise<CapturedShot | undefined> {
    return this.enqueue(async () => {
      this.steady = undefined;
      const epochs = await startEpoch(this.session, thorough);
      const data = await this.capture();
      if (!data) return undefined;
      const since = Date.now();
      const report = await readReport(this.session, epochs);
      const shot = report && shotOf(data, report);
      if (shot && report.steady) this.steady = { epochs, since };
      return shot;
    });
  }

  /** Passes a screencast frame only if nothing secret has moved from before it was drawn until now. */
  verifyFrame({ jpeg, drawnAt }: Frame): Promise<CapturedShot | undefined> {
    return this.enqueue(async () => {
      if (!this.steady || drawnAt <= this.steady.since) return undefined;
      const report = await readReport(this.session, this.steady.epochs);
      return report?.steady ? shotOf(jpeg, report) : undefined;
    });
  }

  /** The browser may never answer for a document that is replaced meanwhile, so that ends the wait. */
  private capture(): Promise<string | undefined> {
    const { debugger: devtools } = this.session;
    const captured = Promise.withResolvers<string | undefined>();
    const stopListening = devtools.on<{ frame: { parentId?: string } }>("Page.frameNavigated", ({ frame }) => {
      if (!frame.parentId) captured.resolve(undefined);
    });
    devtools
      .send<{ data: string }>("Page.captureScreenshot", JPEG)
      .then(({ data }) => captured.resolve(data), captured.reject);
    return captured.promise.finally(stopListening);
  }

  private enqueue(work: () => Promise<CapturedShot | undefined>): Promise<CapturedShot | undefined> {
    const result = this.queue.then(async () => {
      this.session.assertUsable();
      if (this.users === 0) return undefined;
      const slow = setTimeout(() => this.screencast.keepDrawing(this.users > 0), SLOW_DRAW_MS);
      void isOutOfSight(this.session).then((hidden) => this.screencast.keepDrawing(hidden && this.users > 0));
      try {
        return await work();
      } catch (error) {
        this.steady = undefined;
        // A navigation fails the page's script with a refusal, or the capture with a plain error.
        if (error instanceof Refusal && error.code !== "unloaded") throw error;
        return undefined;
      } finally {
        clearTimeout(slow);
        if (this.users === 0) endEpoch(this.session);
      }
    });
    this.queue = result.catch(ignore);
    return result;
  }
}
