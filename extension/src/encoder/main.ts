// The mirror's encoder. It has a thread of its own, so that no command waits behind a frame.

import { Channel, invoke } from "../channel";
import { encoderPort } from "../pixels/encoder-protocol";
import { base64Of, newCanvas, paintShot, type Shot } from "../pixels/paint";
import type { Patch } from "../protocol.gen";
import { changedPart, stripsOf } from "./changes";
import { WebpEncoder } from "./webp";

interface Viewer {
  canvas: OffscreenCanvasRenderingContext2D;
  /** One for each strip. */
  encoders: WebpEncoder[];
  /** What the viewer shows, secrets painted out. */
  shown?: ImageData;
}

const viewers = new Map<string, Viewer>();

const requests = {
  async encode({ viewer: id, shot }: { viewer: string; shot: Shot }): Promise<Patch | undefined> {
    const viewer: Viewer = viewers.get(id) ?? { canvas: newCanvas(), encoders: [] };
    viewers.set(id, viewer);
    await paintShot(shot, viewer.canvas);
    const { width, height } = viewer.canvas.canvas;
    const picture = viewer.canvas.getImageData(0, 0, width, height);
    const part = changedPart(viewer.shown, picture);
    if (!part) return undefined;
    viewer.shown = picture;
    const strips = stripsOf(part).map(async (strip, index) => {
      viewer.encoders[index] ??= new WebpEncoder();
      return { x: strip.left, y: strip.top, webp: base64Of(await viewer.encoders[index].encode(picture, strip)) };
    });
    return { width, height, strips: await Promise.all(strips) };
  },

  forget({ viewer }: { viewer: string }): void {
    for (const encoder of viewers.get(viewer)?.encoders ?? []) encoder.close();
    viewers.delete(viewer);
  },
};

new Channel(encoderPort(), (name, body) => invoke(requests, name, body)).notify("ready", self.name);
