// Keeps the system's file chooser shut during an upload, and shows the page script which input asked for it.
import type { InterceptArgs } from "../protocol.gen";
import { ignore } from "../wait";
import type { Commands, Session } from "./session";

// An element can pass from the page's world to the page script's in an event. The page script's upload.ts listens for it.
const HAND_OVER = `function () { dispatchEvent(new SubmitEvent("bridge-chooser", { submitter: this })) }`;
// If the service never ends the interception, the person's own choosers must open again.
const LONGEST_INTERCEPTION_MS = 15_000;

const expiries = new WeakMap<Session, ReturnType<typeof setTimeout>>();

export function watchChoosers({ debugger: devtools }: Session): void {
  const handOver = async (backendNodeId: number, frame?: string) => {
    const { object } = await devtools.send<{ object: { objectId: string } }>(
      "DOM.resolveNode",
      { backendNodeId },
      frame,
    );
    await devtools.send("Runtime.callFunctionOn", { objectId: object.objectId, functionDeclaration: HAND_OVER }, frame);
  };
  devtools.on<{ backendNodeId?: number }>("Page.fileChooserOpened", ({ backendNodeId }, frame) => {
    if (backendNodeId) handOver(backendNodeId, frame).catch(ignore);
  });
}

async function intercept(session: Session, { enabled }: InterceptArgs): Promise<void> {
  const { debugger: devtools } = session;
  clearTimeout(expiries.get(session));
  if (enabled) {
    const expire = () => intercept(session, { enabled: false });
    expiries.set(session, setTimeout(expire, LONGEST_INTERCEPTION_MS));
    await devtools.attach();
  }
  const set = async (frame?: string) => {
    if (frame) await devtools.send("Page.enable", {}, frame);
    await devtools.send("Page.setInterceptFileChooserDialog", { enabled }, frame);
  };
  // Without the debugger, the page script still sees the inputs that are in the document.
  await Promise.allSettled([undefined, ...devtools.frames].map(set));
}

export const chooserCommands = { "chooser.intercept": intercept } satisfies Commands;
