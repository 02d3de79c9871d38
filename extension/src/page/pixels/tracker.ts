// Samples a document's secrets in every frame that it draws, while a picture is being taken or watched.
import { Refusal } from "../../channel";
import type { Report } from "../../pixels/box";
import { linkFrames } from "../frames";
import { lifetime, type Ops } from "../runtime";
import { Exposure } from "./exposure";
import { Marks } from "./marks";
import { takeSample } from "./sample";

/** A longer time between samples means that the browser may have drawn frames without the page. */
const LONG_GAP_MS = 100;
/** A frame of another origin draws on its own schedule, so its past stays covered for this long. */
const LINGER_MS = 500;
const LINGER_FRAMES = 3;
const HOVERED_DEPTH = 4;

const drawsApart = () => window !== top && !frameElement;

class Tracker {
  private readonly ending = new AbortController();
  private readonly marks: Marks = new Marks((root) => {
    const options = { capture: true, passive: true, signal: this.ending.signal };
    root.addEventListener("scroll", () => (this.scrolled = true), options);
    // A tooltip is often generated text. Its rule may be on any element around the one that is pointed at.
    const restyle = (event: Event) => {
      for (const at of event.composedPath().slice(0, HOVERED_DEPTH)) if (at instanceof Element) this.marks.restyle(at);
    };
    for (const type of ["pointerover", "focusin"]) root.addEventListener(type, restyle, options);
  });
  // A resize observer runs after the page's own frame callbacks and after layout: it sees what will be drawn.
  private readonly lateInFrame = new ResizeObserver(() => this.sample());
  private exposure: Exposure | undefined;
  private sampled = Promise.withResolvers<boolean>();
  private sampledAt = performance.now();
  private scrolled = false;
  /** A thorough epoch is a single picture's. The mirror's frames would only grow older in the queue if they came sooner. */
  private hurried = false;

  constructor() {
    this.everyFrame();
  }

  async open(thorough: boolean): Promise<Report> {
    if (thorough) this.marks.forget();
    this.hurried = thorough;
    this.marks.update(true);
    await linkFrames([...this.marks.embeds]);
    const isNew = !this.exposure;
    if (!this.exposure || !drawsApart() || performance.now() - this.exposure.changedAt > LINGER_MS) {
      this.marks.update(false);
      this.exposure = new Exposure(takeSample(this.marks));
      this.sampledAt = performance.now();
    }
    if (isNew && drawsApart()) for (let i = 0; i < LINGER_FRAMES; i++) await this.sampled.promise;
    return this.exposure.report();
  }

  /** Waits for a sample that is newer than anything the browser has drawn so far, if that could matter. */
  async read(): Promise<Report> {
    // A frame that was held up starts from where the browser had scrolled to when it was due.
    const late = !(this.hurried && this.hasNothingToHide()) && (await this.sampled.promise);
    if (late) await this.sampled.promise;
    if (!this.exposure) throw closed();
    const report = this.exposure.report();
    this.marks.update(true);
    return report;
  }

  stop(): void {
    this.ending.abort();
    this.marks.stop();
    this.lateInFrame.disconnect();
    this.exposure = undefined;
    this.sampled.resolve(false);
  }

  /** With no secret or frame laid out anywhere in this epoch, the browser cannot have scrolled one into sight. */
  private hasNothingToHide(): boolean {
    if (!this.exposure?.isBlank) return false;
    this.marks.update(false);
    const { boxes, frames } = takeSample(this.marks);
    return boxes.size + frames.size === 0;
  }

  private everyFrame(): void {
    requestAnimationFrame(() => {
      if (this.ending.signal.aborted) return;
      this.everyFrame();
      // Observing anew brings one call, unless the element has no size.
      const root = document.documentElement;
      this.lateInFrame.disconnect();
      if (root?.offsetWidth) this.lateInFrame.observe(root, { box: "border-box" });
      else this.sample();
    });
  }

  private sample(): void {
    if (!this.exposure) return;
    this.marks.update(false);
    const sample = takeSample(this.marks);
    const late = performance.now() - this.sampledAt > LONG_GAP_MS;
    this.exposure.add(sample, this.scrolled, late);
    this.scrolled = false;
    this.sampledAt = performance.now();
    this.sampled.resolve(late);
    this.sampled = Promise.withResolvers();
  }
}

const closed = () => new Refusal("unloaded", "the page changed while its picture was taken; try again");

let tracker: Tracker | undefined;

function close(): void {
  tracker?.stop();
  tracker = undefined;
}
lifetime.addEventListener("abort", close);

export const pixelOps = {
  "pixels.open": ({ thorough }: { thorough: boolean }) => {
    tracker ??= new Tracker();
    return tracker.open(thorough);
  },
  "pixels.read": () => tracker?.read() ?? Promise.reject(closed()),
  "pixels.close": close,
} satisfies Ops;
