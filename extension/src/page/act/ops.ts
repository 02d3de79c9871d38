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
import { contextOf } from "./context";
import {
  attachFiles,
  chooseOptions,
  expectText,
  fileInputOf,
  isField,
  receiveChunk,
  selectContents,
  setPicker,
  takeFocus,
} from "./edit";
import { activatedBy, editKind, factsOf } from "./facts";
import { latestWatch, type Orders, startWatch, type Watch } from "./guard";
import { type Reach, reach, type Spot, throughFrame } from "./point";
import { type Direction, scroll } from "./scroll";
import * as semantic from "./semantic";
import { settle, settleNow } from "./settle";
import { awaitOption, find, type Target } from "./target";

/** How an action gets at its element: by pointer, as a field that must be in reach, or without either. */
type Means = "pointer" | "field" | "direct";

interface Aim extends Target {
  means: Means;
}

interface Arming extends Aim {
  /** The stamp of the facts on which the action was allowed. */
  stamp: string;
  maySubmit: boolean;
}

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
  return { ...aimed, watch: watchOver(args, aimed, pointer, { maySubmit: args.maySubmit }) };
}

/** Selects a field's contents, so that `text` replaces them. */
function readyForText(element: Element, watch: Watch, text: string): void {
  // A field can turn secret as it takes the focus.
  if (secretKind(element)) throw new Refusal("secret", "it is a secret field; call browser_takeover");
  selectContents(element);
  watch.verify = expectText(element, text);
}

async function armKeys(args: Arming & { text?: string }) {
  const armed = await arm(args);
  takeFocus(armed.element);
  if (args.text === undefined) return armed;
  readyForText(armed.element, armed.watch, args.text);
  // An editor learns of the new selection from an event.
  if ((armed.element as HTMLElement).isContentEditable) await nextTask();
  return armed;
}

/** Starts the watch while aiming, which saves an action that needs no prompt a round trip. It changes nothing yet. */
function armEarly(args: Aim & { text?: string }, aimed: Aimed): boolean {
  const { element } = aimed;
  const { text } = args;
  if (text === undefined) return !!watchOver(args, aimed, true, { maySubmit: false });
  // The start mark must reach this document, which it does not while a frame has the focus.
  if (!isField(element) || focusedElement()?.matches(FRAMES)) return false;
  const prepare = () => {
    takeFocus(element);
    readyForText(element, watch, text);
  };
  const watch = watchOver(args, aimed, false, { maySubmit: false, prepare });
  return true;
}

export const actOps = {
  async aim(args: Aim & { arm?: boolean; text?: string }) {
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
  "option.await": awaitOption,
  "arm.pointer": async (args: Arming) => spotOf((await arm(args, true)).found),
  "arm.keys": async (args: Arming & { text?: string }) => void (await armKeys(args)),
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
  async "do.type"(args: Arming & { text: string }) {
    const { element, watch } = await armKeys(args);
    watch.delivered = true;
    if (editKind(element) === "picker") setPicker(element as HTMLInputElement, args.text);
    else semantic.insert(element, args.text);
  },
  async "do.press"(args: Arming & { key: KeyboardEventInit }) {
    const { element, watch } = await armKeys(args);
    watch.delivered = true;
    semantic.press(element, args.key);
  },
  async "do.select"(args: Arming & { values: string[] }) {
    const { element, watch } = await arm(args);
    watch.delivered = true;
    watch.verify = chooseOptions(activatedBy(element) as HTMLSelectElement, args.values);
  },
  async "do.scroll"(args: Target & { direction?: Direction; screens: number }) {
    const element = args.ref ? find(args) : undefined;
    startWatch(element ?? document.documentElement, { maySubmit: false, recheck: () => undefined }).delivered = true;
    return scroll(element, args.direction, args.screens);
  },

  "upload.check": (args: Target) => ({ multiple: fileInputOf(find(args)).multiple }),
  "upload.chunk": receiveChunk,
  async "do.upload"(args: Arming & { files: Parameters<typeof attachFiles>[1] }) {
    const { element, watch } = await arm(args);
    watch.delivered = true;
    attachFiles(fileInputOf(element), args.files);
  },
} satisfies Ops;
