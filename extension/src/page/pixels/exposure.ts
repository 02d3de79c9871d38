// Merges the samples taken during a capture, so that a secret that moves is covered everywhere it has been.
import { type Box, clip, EVERYTHING, type FrameReport, grow, hull, type Report, type Size } from "../../pixels/box";
import type { Sample } from "./sample";

/** A scroll can turn round between two samples, and overshoot both by about one step. */
const MAX_OVERSHOOT = 300;
const MAX_TRAILS = 5000;

function boundsOf(sizes: Size[]): Box {
  const [right, bottom] = [Math.max(...sizes.map((s) => s.width)), Math.max(...sizes.map((s) => s.height))];
  return { left: 0, top: 0, right, bottom };
}

/** All that a box may have crossed since it was at `from`. While frames were missed, a scroll may have gone anywhere. */
function sweep(from: Box | undefined, to: Box, scrolled: boolean, missed: boolean): Box {
  if (!from || !scrolled) return hull(to, from);
  const step = (distance: number) =>
    missed && distance !== 0 ? EVERYTHING.right : Math.min(Math.abs(distance), MAX_OVERSHOOT);
  return grow(hull(to, from), step(to.left - from.left), step(to.top - from.top));
}

export class Exposure {
  private readonly epoch = crypto.getRandomValues(new Uint32Array(2)).join("-");
  private readonly trails = new Map<Node, Box[]>();
  private readonly frames = new Map<Node, FrameReport>();
  private readonly sizes: Size[] = [];
  /** The last places of what was removed or replaced. */
  private vanished: Box[] = [];
  private scrolled = false;
  private wasLate = false;
  private steady = true;
  private look: string | undefined;
  /** When the secrets in sight last changed. */
  changedAt = -Infinity;

  constructor(private last: Sample) {
    this.add(last, false, false);
  }

  get isBlank(): boolean {
    return this.trails.size + this.frames.size + this.vanished.length === 0;
  }

  /** `late` says that the page was too busy to be sampled, while the browser could still scroll it. */
  add(sample: Sample, scrolled: boolean, late: boolean): void {
    // A late sample starts from where the browser was when it was due, so the next one has to catch up.
    const missed = late || this.wasLate;
    this.wasLate = late;
    const { size } = sample;
    if (!this.sizes.some(({ width, height }) => width === size.width && height === size.height)) this.sizes.push(size);
    this.scrolled ||= scrolled;
    const bounds = boundsOf([size]);
    const inSight: unknown[] = [size];

    for (const [node, boxes] of sample.boxes) {
      const swept = boxes.map((box, i) => sweep(this.last.boxes.get(node)?.[i], box, scrolled, missed));
      const trail = this.trails.get(node) ?? [];
      swept.forEach((box, i) => {
        trail[i] = hull(box, trail[i]);
      });
      this.trails.set(node, trail);
      inSight.push(...clip(swept, bounds));
    }
    for (const [node, now] of sample.frames) {
      const [last, earlier = now] = [this.last.frames.get(node), this.frames.get(node)];
      const box = sweep(last?.box, now.box, scrolled, missed);
      const corner = hull(sweep(last?.corner, now.corner, scrolled, missed), earlier.corner);
      this.frames.set(node, {
        ...now,
        box: hull(box, earlier.box),
        corner,
        unit: now.unit === earlier.unit ? now.unit : 0,
      });
      if (clip([box], bounds).length > 0) inSight.push(now, box);
    }
    for (const [node, boxes] of this.last.boxes) if (!sample.boxes.has(node)) this.vanished.push(...boxes);
    for (const [node, { box }] of this.last.frames) if (!sample.frames.has(node)) this.vanished.push(box);
    if (this.trails.size + this.vanished.length > MAX_TRAILS) {
      this.trails.clear();
      this.vanished = [EVERYTHING];
    }

    const look = JSON.stringify(inSight);
    if (look !== (this.look ?? look)) {
      this.steady = false;
      this.changedAt = performance.now();
    }
    this.look = look;
    this.last = sample;
    if (late && this.trails.size + this.frames.size > 0) this.steady = false;
  }

  report(): Report {
    const bounds = boundsOf(this.sizes);
    // The screen may go on showing a removed node, and scrolling it, after the page has lost it.
    const stale = this.vanished.flatMap((box) =>
      this.scrolled ? [grow(box, bounds.right, 0), grow(box, 0, bounds.bottom)] : box,
    );
    const staleInSight = clip(stale, bounds);
    return {
      epoch: this.epoch,
      steady: this.steady && staleInSight.length === 0,
      boxes: clip([...this.trails.values()].flat(), bounds).concat(staleInSight),
      frames: [...this.frames.values()].filter(({ box }) => clip([box], bounds).length > 0),
      sizes: this.sizes,
      view: this.last.view,
    };
  }
}
