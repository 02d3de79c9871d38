// One picture of a tab, with its secrets painted out.

import { Refusal } from "../../channel";
import { type Box, grow, project } from "../../pixels/box";
import { base64Of, newCanvas, paintShot, scaleOf } from "../../pixels/paint";
import type { Rect } from "../../protocol.gen";
import type { Commands } from "../session";
import { type CapturedShot, Capturer } from "./capturer";

const ATTEMPTS = 8;
/** While secrets move, their covers are smeared, so this many captures are made in the hope of a still one. */
const ATTEMPTS_FOR_STEADY = 2;
/** In CSS pixels. */
const CLOSE_UP = { width: 700, height: 300 };
const OUTLINE_STROKES = [
  { colour: "#ffffff", width: 7 },
  { colour: "#ea580c", width: 3 },
];

async function takeShot(capturer: Capturer): Promise<CapturedShot> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const shot = await capturer.takeShot({ thorough: attempt === 1 });
    if (shot && (capturer.isSteady || attempt >= ATTEMPTS_FOR_STEADY)) return shot;
  }
  throw new Refusal("busy", "the tab kept loading or changing size, so no picture of it was safe; try again");
}

/** Outlines a target, and returns the part of the picture around it, which a prompt can show at a legible size. */
function closeUp(context: OffscreenCanvasRenderingContext2D, target: Box, unit: number): OffscreenCanvas {
  const { left, top, right, bottom } = grow(target, 4, 4);
  context.roundRect(left, top, right - left, bottom - top, 6);
  for (const { colour, width } of OUTLINE_STROKES) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.stroke();
  }
  const span = (from: number, to: number, least: number, whole: number): [start: number, length: number] => {
    const length = Math.round(Math.min(whole, Math.max(least * unit, to - from + 16)));
    return [Math.round(Math.max(0, Math.min((from + to - length) / 2, whole - length))), length];
  };
  const [x, width] = span(left, right, CLOSE_UP.width, context.canvas.width);
  const [y, height] = span(top, bottom, CLOSE_UP.height, context.canvas.height);
  const part = newCanvas();
  Object.assign(part.canvas, { width, height });
  part.drawImage(context.canvas, -x, -y);
  return part.canvas;
}

const boxOf = ({ x, y, width, height }: Rect): Box => ({ left: x, top: y, right: x + width, bottom: y + height });

async function finish(shot: CapturedShot, outline: Rect | undefined): Promise<string> {
  const scale = scaleOf(shot.size);
  if (shot.covers.length === 0 && !outline && scale === 1) return shot.jpeg;
  const context = newCanvas();
  await paintShot(shot, context);
  const view = { ...shot.view, unit: shot.view.unit * scale };
  const canvas = outline ? closeUp(context, project(boxOf(outline), view), view.unit) : context.canvas;
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 });
  return base64Of(new Uint8Array(await jpeg.arrayBuffer()));
}

export const screenshotCommands = {
  async screenshot(session, { outline }) {
    const capturer = Capturer.of(session);
    try {
      await capturer.acquire();
      return { mediaType: "image/jpeg", data: await finish(await takeShot(capturer), outline) };
    } finally {
      capturer.release();
    }
  },
} satisfies Commands;
