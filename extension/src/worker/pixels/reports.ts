// Gathers the reports of a tab's documents into one map of what to paint out.
import { Refusal } from "../../channel";
import { type Box, clip, EVERYTHING, type FrameReport, type Report } from "../../pixels/box";
import { ignore, within } from "../../wait";
import { TOP_FRAME } from "../frames";
import type { Session } from "../session";

const TOP_TIMEOUT_MS = 5000;
/** The browser does not render a frame that is out of sight, so such a frame may never report. */
const FRAME_TIMEOUT_MS = 500;

/** The epochs that were started together, by frame. */
export type Epochs = Map<number, { epoch: string; document: string | undefined }>;

async function documentsOf({ tabId }: Session): Promise<Map<number, string>> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
  return new Map(frames.filter((frame) => frame.documentLifecycle === "active").map((f) => [f.frameId, f.documentId]));
}

function ask(session: Session, frame: number, op: string, args?: unknown): Promise<Report> {
  const timeout = frame === TOP_FRAME ? TOP_TIMEOUT_MS : FRAME_TIMEOUT_MS;
  return within(timeout, session.frames.call<Report>(frame, op, args), () => {
    throw new Refusal("busy", "the page is not drawing; it may be busy or showing a dialog");
  });
}

/** Starts a new epoch in every document that is in sight. If `thorough`, each is read anew in full. */
export async function startEpoch(session: Session, thorough: boolean): Promise<Epochs> {
  const documents = await documentsOf(session);
  const epochs: Epochs = new Map();
  const open = async (frame: number) => {
    const { epoch, frames } = await ask(session, frame, "pixels.open", { thorough });
    epochs.set(frame, { epoch, document: documents.get(frame) });
    await Promise.all(frames.map((child) => open(child.frame).catch(ignore)));
  };
  await open(TOP_FRAME);
  return epochs;
}

function place(boxes: Box[], { box, corner, unit }: FrameReport): Box[] {
  const placed = boxes.map(({ left, top, right, bottom }) => ({
    left: corner.left + left * unit,
    top: corner.top + top * unit,
    right: corner.right + right * unit,
    bottom: corner.bottom + bottom * unit,
  }));
  return unit > 0 || boxes.length === 0 ? clip(placed, box) : [box];
}

/** Everything to paint out since `epochs` began, or undefined if the tab shows another document by now. */
export async function readReport(session: Session, epochs: Epochs): Promise<Report | undefined> {
  // A document that is on its way out can still answer, so the browser says which ones are current.
  const documents = documentsOf(session);
  const read = async (frame: number): Promise<Report | undefined> => {
    const opened = epochs.get(frame);
    if (!opened) return undefined;
    const [report, current] = await Promise.all([ask(session, frame, "pixels.read"), documents]);
    if (report.epoch !== opened.epoch || current.get(frame) !== opened.document) return undefined;
    const addFrame = async (child: FrameReport) => {
      const inner = await read(child.frame).catch(ignore);
      report.boxes.push(...place(inner?.boxes ?? [EVERYTHING], child));
      report.steady &&= inner?.steady ?? false;
    };
    await Promise.all(report.frames.map(addFrame));
    return report;
  };
  return read(TOP_FRAME);
}

export function endEpoch(session: Session): void {
  for (const frame of session.frames.ids()) session.frames.call(frame, "pixels.close").catch(ignore);
}
