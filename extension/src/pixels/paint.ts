// Paints the secrets out of a captured picture.
import { type Box, project, type Size } from "./box";

/** No side of a picture is longer. Models shrink a larger image anyway. */
export const LONGEST_SIDE = 1568;
const COVER_COLOUR = "#475569";

/** A capture that still shows its secrets. It must not leave the extension. */
export interface Shot {
  /** Base64. */
  jpeg: string;
  size: Size;
  /** What to paint out, in the capture's pixels. */
  covers: Box[];
}

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function base64Of(bytes: Uint8Array): string {
  let text = "";
  for (let i = 0; i < bytes.length; i += 8192)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(i, i + 8192));
  return btoa(text);
}

export function scaleOf({ width, height }: Size): number {
  return Math.min(1, LONGEST_SIDE / Math.max(width, height));
}

export function newCanvas(): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { alpha: false, willReadFrequently: true });
  if (!context) throw new Error("the browser has no canvas to paint on; restart it");
  return context;
}

/** Draws `shot` over the whole canvas, within the size limit and with its secrets covered. */
export async function paintShot(shot: Shot, context: OffscreenCanvasRenderingContext2D): Promise<void> {
  const image = await createImageBitmap(new Blob([bytesOf(shot.jpeg)], { type: "image/jpeg" }));
  const unit = scaleOf(shot.size);
  const [width, height] = [Math.ceil(shot.size.width * unit), Math.ceil(shot.size.height * unit)];
  if (context.canvas.width !== width || context.canvas.height !== height)
    Object.assign(context.canvas, { width, height });
  context.drawImage(image, 0, 0, width, height);
  image.close();
  context.fillStyle = COVER_COLOUR;
  for (const cover of shot.covers) {
    const { left, top, right, bottom } = project(cover, { x: 0, y: 0, unit });
    const [x, y] = [Math.floor(left), Math.floor(top)];
    context.fillRect(x, y, Math.ceil(right) - x, Math.ceil(bottom) - y);
  }
}
