// The operations through which the service aims at an element, acts on it and learns the outcome.
// Those named "do." have an effect, so the driver runs each at most once.
import { Refusal } from "../../channel";
import { secretKind } from "../../redact/fields";
import { nextTask, within } from "../../wait";
import { flatContains, focusedElement } from "../dom";
import { FRAMES } from "../frames";
import { isDisabled } from "../read/describe";
import { changeCount, nextChange } from "../read/mutations";
import type { Ops } from "../runtime";
import { contextOf, shownAround } from "./context";
import {
  chooseOptions,
  commit,
  expectText,
  isField,
  refuseInnerFocus,
  restoreSelection,
  selectContents,
  setPicker,
  takeFocus,
} from "./edit";
import { activatedBy, editKind, factsOf } from "./facts";
import { latestWatch, type Orders, startWatch, type Watch } from "./guard";
import { givenValues, trackDeferredWork, type Verify } from "./kept";
import { type Reach, reach, type Spot, throughFrame } from "./point";
import { type Direction, scroll } from "./scroll";
import * as semantic from "./semantic";
import { settle, settleNow } from "./settle";
import { keyOf } from "./stamp";
import { guardSubmission } from "./submission";
import { awaitOption, find, noteOtherLists, type Target } from "./target";
import { attachFiles, expectChooser, openedFileInput, ownFileInput, receiveChunk } from "./upload";

/** How an action gets at its element: by pointer, as a field that must be in reach, or without either. */
type Means = "pointer" | "field" | "direct";

interface Aim extends Target {
  means: Means;
}

interface Arming extends Aim {
  /** The stamp of the facts on which the action was allowed. */
  stamp: string;
  maySubmit: boolean;
  /** Holds the form to what the owner was last shown. */
  asShown?: boolean;
  /** Set for the click that is to open a file chooser. */
  chooser?: boolean;
}

interface Typing {
  text?: string;
  /** The text's first character, if its key is pressed ahead of the whole text. */
  firstKey?: string;
}

interface Keying extends Arming, Typing {
  /** Set for the rest of a text, after the page took its first key. */
  resume?: boolean;
  /** Set for a key that does more than move about. */
  acts?: boolean;
  /** Set for a key that may change the field's value. */
  edits?: boolean;
}

type Files = Parameters<typeof attachFiles>[1];

interface Aimed {
  element: Element;
  found: Reach | undefined;
  hit: Element;
}

const spotOf = (found: Reach | undefined): Spot | undefined => found && { x: found.x, y: found.y, box: found.box };

async function aim(args: Aim): Promise<Aimed> {
  const element = find(args);
  const found = args.means === "direct" ? undefined : await reach(element, args.means === "field");
  return { element, found, hit: args.means === "pointer" && found ? found.hit : element };
}

function watchOver(args: Aim, { element, found }: Aimed, pointer: boolean, orders: Omit<Orders, "recheck">): Watch {
  const recheck = () => {
    if (find(args) !== element && args.ref) throw new Refusal("stale", "it was replaced; take a new snapshot");
    if (isDisabled(element)) throw new Refusal("disabled", "it is disabled; fill in what it needs, or wait");
  };
  recheck();
  if (!pointer || !found) return startWatch(element, { ...orders, recheck });
  const under = flatContains(element, found.hit) ? element : (found.hit.closest("label") ?? found.hit);
  return startWatch(element, { ...orders, pointer: { x: found.x, y: found.y, under }, recheck });
}

/** The last check before acting, and the start of the watch over the action. */
async function arm(args: Arming, pointer = false) {
  const aimed = await aim(args);
  if (factsOf(aimed.element, aimed.hit).stamp !== args.stamp) {
    throw new Refusal("stale", "it has changed; take a new snapshot");
  }
  const watch = watchOver(args, aimed, pointer, { maySubmit: args.maySubmit });
  const shown = args.asShown && shownAround.get(aimed.element);
  if (shown) guardSubmission(aimed.element, shown, watch.aftermath());
  if (args.chooser) expectChooser(aimed.element, watch.aftermath());
  return { ...aimed, watch };
}

/** Selects a field's contents, so that `text` replaces them. */
function readyForText(element: Element, watch: Watch, { text = "", firstKey }: Typing): void {
  // A field can turn secret as it takes the focus.
  if (secretKind(element)) throw new Refusal("secret", "it is a secret field; call browser_takeover");
  selectContents(element);
  watch.expectValue(expectText(element, text));
  watch.onArrival = () => restoreSelection(element);
  if (firstKey) watch.expectFirstKey(firstKey);
}

async function armKeys(args: Keying) {
  const armed = await arm(args);
  const focusWork = trackDeferredWork(0);
  takeFocus(armed.element);
  // A mask places the caret just after it gets the focus.
  await focusWork();
  if (args.acts) refuseInnerFocus(armed.element);
  if (args.edits) givenValues.delete(armed.element);
  const given = args.resume && givenValues.get(armed.element);
  if (given) armed.watch.expectValue(given);
  if (args.text === undefined) return armed;
  readyForText(armed.element, armed.watch, args);
  // An editor learns of the new selection from an event.
  if ((armed.element as HTMLElement).isContentEditable) await nextTask();
  return armed;
}

/** Starts the watch while aiming, which saves an action that needs no prompt a round trip. It changes nothing yet. */
function armEarly(args: Aim & Typing, aimed: Aimed): boolean {
  const { element } = aimed;
  if (args.text === undefined) return !!watchOver(args, aimed, true, { maySubmit: false });
  // The start mark must reach this document, which it does not while a frame has the focus.
  if (!isField(element) || focusedElement()?.matches(FRAMES)) return false;
  const prepare = () => {
    takeFocus(element);
    readyForText(element, watch, args);
  };
  const watch = watchOver(args, aimed, false, { maySubmit: false, prepare });
  return true;
}

/** Starts the watch over something that the page script does itself, to an element that needs no aiming. */
function watchDirect(element: Element, maySubmit: boolean): Watch {
  const watch = startWatch(element, { maySubmit, recheck: () => undefined });
  watch.delivered = true;
  return watch;
}

export const actOps = {
  async aim(args: Aim & Typing & { arm?: boolean }) {
    const aimed = await aim(args);
    const armed = !!args.arm && armEarly(args, aimed);
    return { facts: factsOf(aimed.element, aimed.hit), spot: spotOf(aimed.found), armed };
  },
  context(args: Target) {
    // The owner is about to be asked, and may use the page meanwhile.
    latestWatch()?.end();
    return contextOf(find(args));
  },
  "frame.spot": throughFrame,
  "option.others": noteOtherLists,
  "option.await": awaitOption,
  "arm.pointer": async (args: Arming) => spotOf((await arm(args, true)).found),
  "arm.keys": async (args: Keying) => void (await armKeys(args)),
  settle,
  "settle.now": settleNow,
  "watch.end": () => latestWatch()?.end(),

  /** Waits for the page to change since `count` was returned, for at most `ms`. */
  async "change.await"({ count, ms }: { count: number; ms: number }) {
    if (changeCount() === count) await within(ms, nextChange(), () => undefined);
    return changeCount();
  },

  async "do.pointer"(args: Arming & { clicks: number }) {
    const { element, found, watch } = await arm(args);
    watch.delivered = true;
    if (found && args.clicks > 0) semantic.click(element, found, args.clicks);
    else if (found) semantic.hover(found);
  },
  async "do.type"(args: Arming & { text: string; keys?: semantic.Key[]; eachKey?: boolean }) {
    const { element, watch } = await armKeys(args);
    watch.delivered = true;
    if (editKind(element) === "picker") setPicker(element as HTMLInputElement, args.text);
    else if (args.text === "") semantic.press(element, { key: "Backspace", code: "Backspace", keyCode: 8 });
    else semantic.type(element, args.text, args.keys ?? [], !!args.eachKey);
  },
  async "do.press"(args: Keying & { key: semantic.Key }) {
    const { element, watch } = await armKeys(args);
    watch.delivered = true;
    semantic.press(element, args.key);
  },
  async "do.select"(args: Arming & { values: string[] }) {
    const { element, watch } = await arm(args);
    watch.delivered = true;
    let verify: Verify | undefined;
    watch.expectValue(() => verify?.() ?? "");
    verify = chooseOptions(activatedBy(element) as HTMLSelectElement, args.values);
  },
  /** Lets the field with that key commit, if it still has the focus. `next` is the control that is to be used then. */
  "do.commit"({ field: key, next }: { field: string; next: Target }) {
    const field = focusedElement() as HTMLElement | null;
    if (!field || keyOf(field) !== key) throw new Refusal("no_focus", "it has lost the focus already");
    const control = next.ref ? find(next) : undefined;
    watchDirect(field, false).expectValue(givenValues.get(field) ?? (() => ""));
    commit(field);
    // Some pages show their Send button only while its field has the focus.
    if (control && !control.checkVisibility({ visibilityProperty: true })) field.focus({ preventScroll: true });
  },
  async "do.scroll"(args: Target & { direction?: Direction; screens: number }) {
    const element = args.ref ? find(args) : undefined;
    watchDirect(element ?? document.documentElement, false);
    return scroll(element, args.direction, args.screens);
  },

  "upload.check": (args: Target) => {
    const input = ownFileInput(find(args));
    return { own: !!input, multiple: input?.multiple };
  },
  "upload.chunk": receiveChunk,
  async "do.upload"(args: Arming & { files: Files }) {
    const { element, watch } = await arm(args);
    const input = ownFileInput(element);
    if (!input) throw new Refusal("stale", "it is no longer a file field; take a new snapshot");
    watch.delivered = true;
    attachFiles(input, args.files);
  },
  async "do.upload.opened"({ files, ms, maySubmit }: { files: Files; ms: number; maySubmit: boolean }) {
    const input = await openedFileInput(ms);
    watchDirect(input, maySubmit);
    attachFiles(input, files);
  },
} satisfies Ops;
