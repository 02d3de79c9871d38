// The operation that reads a document for the Go package `snapshot`.
import type { ReadArgs, Reading } from "../../protocol.gen";
import { redactText, redactUrl } from "../../redact/text";
import { within } from "../../wait";
import { frameIdOf, linkFrames } from "../frames";
import type { PageHandlers } from "../runtime";
import { takeDirty, unwatchRemoved } from "./dirty";
import { notable } from "./items";
import { takeChanged } from "./mutations";
import { patchOf } from "./patch";
import { DOCUMENT_ID, doneActing, findPlainRows, forgetRemoved, knownNumber } from "./refs";
import { tagOf } from "./tags";
import { squeeze } from "./text";
import { modalDialog, viewportStart } from "./view";
import { Walk } from "./walk";

/** A page with fewer entries is walked whole each time, which also finds every change that only CSS made. */
const SMALL_PAGE = 300;
/** How many partial walks may pass before what has left the document is let go. */
const SWEEP_EVERY = 50;
/** How long a read waits for the scripts of new frames to start. */
const LINK_MS = 2000;

let last: Walk | undefined;
let revision = 0;

function walk(request: ReadArgs): Walk {
  const held = request.document === DOCUMENT_ID && request.revision === revision;
  const reusable = held && !request.whole && last && last.cuts.size === 0 && last.entries.length >= SMALL_PAGE;
  const dirty = reusable ? takeDirty() : void takeChanged();
  if (!dirty || revision % SWEEP_EVERY === 0) {
    forgetRemoved();
    unwatchRemoved();
  }
  const before = dirty && last && { ...dirty, entries: last.entries, root: last.root };
  // A walk that fails has used up the changes, so the next one must not build on this.
  last = undefined;
  revision++;
  last = new Walk(request.urls, before);
  findPlainRows();
  return last;
}

/** For each frame's ref, the driver's id of it, or else the origin that is withheld. */
async function framesOf(elements: Element[]) {
  const linking = linkFrames(elements).then(() => false);
  const late = elements.length > 0 && (await within(LINK_MS, linking, () => true));
  return elements.map((element) => {
    const id = frameIdOf(element);
    const origin = id === undefined ? URL.parse((element as HTMLIFrameElement).src)?.origin : undefined;
    return {
      ref: knownNumber(element) ?? 0,
      id,
      late,
      origin: origin && origin !== "null" ? redactText(origin) : undefined,
    };
  });
}

async function read(request: ReadArgs): Promise<Reading> {
  const { entries, list, root, cuts } = walk(request);
  doneActing();
  for (const element of notable) if (!element.isConnected) notable.delete(element);
  const walked = revision;
  // Frames start before redaction does, so that a secret that is typed in one is known here too.
  const frames = await framesOf([...notable].filter((element) => tagOf(element).frame));
  const page = document.scrollingElement;
  return {
    ...patchOf(entries, list.unseen.splice(0)),
    document: DOCUMENT_ID,
    revision: walked,
    title: redactText(squeeze(document.title)).toWellFormed(),
    url: redactUrl(location.href),
    loading: document.readyState === "loading",
    viewport: { width: innerWidth, height: innerHeight, top: Math.round(scrollY), page: page?.scrollHeight ?? 0 },
    start: request.locate ? viewportStart(root) : 0,
    modal: knownNumber(modalDialog()) ?? 0,
    cuts: [...cuts],
    frames,
  };
}

export const readOps = { read } satisfies Pick<PageHandlers, "read">;
