// The operations through which the service aims at an element, acts on it and learns the outcome.

import { Refusal } from "../../channel";
import type { AimArgs, Arming, KeyArming, Spot, Target, Typing } from "../../protocol.gen";
import { secretKind } from "../../redact/fields";
import { nextTask, within } from "../../wait";
import { flatContains, focusedElement } from "../dom";
import { FRAMES } from "../frames";
import { isDisabled } from "../read/describe";
import { changeCount, nextChange } from "../read/mutations";
import type { PageHandlers } from "../runtime";
import { canHoldWrites } from "../writes";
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
import { type ActionGuard, type GuardConfig, latestGuard, startGuard } from "./guard";
import { givenValues, trackDeferredWork, type Verify } from "./kept";
import { type Reach, reach, throughFrame } from "./point";
import { scroll } from "./scroll";
import * as semantic from "./semantic";
import { settle, settleNow } from "./settle";
import { keyOf } from "./stamp";
import { guardSubmission } from "./submission";
import { awaitOption, find, noteOtherLists } from "./target";
import { attachFiles, expectChooser, openedFileInput, ownFileInput, receiveChunk } from "./upload";

interface Located {
  element: Element;
  found: Reach | undefined;
  hit: Element;
}

const spotOf = (found: Reach | undefined): Spot | undefined => found && { x: found.x, y: found.y, box: found.box };

async function aim(args: Target): Promise<Located> {
  const element = find(args);
  const found = args.via === "direct" ? undefined : await reach(element, args.via === "field");
  return { element, found, hit: args.via === "pointer" && found ? found.hit : element };
}

function guardAction(
  args: Target,
  { element, found }: Located,
  pointer: boolean,
  config: Omit<GuardConfig, "recheck">,
): ActionGuard {
  const recheck = () => {
    if (find(args) !== element && args.ref) throw new Refusal("stale", "it was replaced; take a new snapshot");
    if (isDisabled(element)) throw new Refusal("disabled", "it is disabled; fill in what it needs, or wait");
  };
  recheck();
  if (!pointer || !found) return startGuard(element, { ...config, recheck });
  const under = flatContains(element, found.hit) ? element : (found.hit.closest("label") ?? found.hit);
  return startGuard(element, { ...config, pointer: { x: found.x, y: found.y, under }, recheck });
}

/** The last check before acting, and the start of its guard. */
async function arm(args: Arming, pointer = false) {
  const aimed = await aim(args);
  if (factsOf(aimed.element, aimed.hit).stamp !== args.stamp) {
    throw new Refusal("stale", "it has changed; take a new snapshot");
  }
  const guard = guardAction(args, aimed, pointer, { maySubmit: args.maySubmit });
  const shown = args.asShown && shownAround.get(aimed.element);
  if (shown) guardSubmission(aimed.element, shown, guard.followUpSignal());
  if (args.chooser) expectChooser(aimed.element, guard.followUpSignal());
  return { ...aimed, guard };
}

/** Selects a field's contents, so that `text` replaces them. */
function readyForText(element: Element, guard: ActionGuard, { text = "", firstKey }: Typing): void {
  // A field can turn secret as it takes the focus.
  if (secretKind(element)) throw new Refusal("secret", "it is a secret field; call browser_takeover");
  selectContents(element);
  guard.expectValue(expectText(element, text));
  guard.onArrival = () => restoreSelection(element);
  if (firstKey) guard.expectFirstKey(firstKey);
}

async function armKeys(args: KeyArming) {
  const armed = await arm(args);
  const focusWork = trackDeferredWork(0);
  takeFocus(armed.element);
  // A mask places the caret just after it gets the focus.
  await focusWork();
  if (args.acts) refuseInnerFocus(armed.element);
  if (args.edits) givenValues.delete(armed.element);
  const given = args.resume && givenValues.get(armed.element);
  if (given) armed.guard.expectValue(given);
  if (args.text === undefined) return armed;
  readyForText(armed.element, armed.guard, args);
  // An editor learns of the new selection from an event.
  if ((armed.element as HTMLElement).isContentEditable) await nextTask();
  return armed;
}

/** Starts the guard while aiming, which saves an action that needs no prompt a round trip. It changes nothing yet. */
function armWhileAiming(args: AimArgs, aimed: Located): boolean {
  const { element } = aimed;
  if (args.text === undefined) return !!guardAction(args, aimed, true, { maySubmit: false });
  // The start mark must reach this document, which it does not while a frame has the focus.
  if (!isField(element) || focusedElement()?.matches(FRAMES)) return false;
  const prepare = () => {
    takeFocus(element);
    readyForText(element, guard, args);
  };
  const guard = guardAction(args, aimed, false, { maySubmit: false, prepare });
  return true;
}

/** Starts the guard for something that the page script does itself, to an element that needs no aiming. */
function guardScripted(element: Element, maySubmit: boolean): ActionGuard {
  const guard = startGuard(element, { maySubmit, recheck: () => undefined });
  guard.delivered = true;
  return guard;
}

export const actOps = {
  async aim(args) {
    const aimed = await aim(args);
    const armed = !!args.arm && armWhileAiming(args, aimed);
    return {
      facts: { ...factsOf(aimed.element, aimed.hit), holding: canHoldWrites() },
      spot: spotOf(aimed.found),
      armed,
    };
  },
  context(args) {
    // The owner is about to be asked, and may use the page meanwhile.
    latestGuard()?.end();
    return contextOf(find(args));
  },
  "frame.spot": throughFrame,
  "option.others": noteOtherLists,
  "option.await": awaitOption,
  "arm.pointer": async (args) => spotOf((await arm(args, true)).found),
  "arm.keys": async (args) => void (await armKeys(args)),
  settle,
  "settle.now": settleNow,
  "watch.end": () => latestGuard()?.end(),

  /** Waits for the page to change since `count` was returned, for at most `ms`. */
  async "change.await"({ count, ms }) {
    if (changeCount() === count) await within(ms, nextChange());
    return changeCount();
  },

  async "do.pointer"(args) {
    const { element, found, guard } = await arm(args);
    guard.delivered = true;
    if (found && args.clicks > 0) semantic.click(element, found, args.clicks);
    else if (found) semantic.hover(found);
  },
  async "do.type"(args) {
    const { text = "", keys = [], eachKey } = args;
    const { element, guard } = await armKeys(args);
    guard.delivered = true;
    if (editKind(element) === "picker") setPicker(element as HTMLInputElement, text);
    else if (text === "") semantic.press(element, { key: "Backspace", code: "Backspace", keyCode: 8 });
    else semantic.type(element, text, keys, eachKey);
  },
  async "do.press"(args) {
    const { element, guard } = await armKeys(args);
    guard.delivered = true;
    semantic.press(element, args.key);
  },
  async "do.select"(args) {
    const { element, guard } = await arm(args);
    guard.delivered = true;
    let verify: Verify | undefined;
    guard.expectValue(() => verify?.() ?? "");
    verify = chooseOptions(activatedBy(element) as HTMLSelectElement, args.values);
  },
  /** Lets the field with that key commit, if it still has the focus. `next` is the control that is to be used then. */
  "do.commit"({ field: key, next }) {
    const field = focusedElement() as HTMLElement | null;
    if (!field || keyOf(field) !== key) throw new Refusal("no_focus", "it has lost the focus already");
    const control = next.ref ? find(next) : undefined;
    guardScripted(field, false).expectValue(givenValues.get(field) ?? (() => ""));
    commit(field);
    // Some pages show their Send button only while its field has the focus.
    if (control && !control.checkVisibility({ visibilityProperty: true })) field.focus({ preventScroll: true });
  },
  async "do.scroll"(args) {
    const element = args.ref ? find(args) : undefined;
    guardScripted(element ?? document.documentElement, false);
    return scroll(element, args);
  },

  "upload.check": (args) => {
    const input = ownFileInput(find(args));
    return { own: !!input, multiple: !!input?.multiple };
  },
  "upload.chunk": receiveChunk,
  async "do.upload"(args) {
    const { element, guard } = await arm(args);
    const input = ownFileInput(element);
    if (!input) throw new Refusal("stale", "it is no longer a file field; take a new snapshot");
    guard.delivered = true;
    attachFiles(input, args.files);
  },
  async "do.upload.opened"({ files, ms, maySubmit }) {
    const input = await openedFileInput(ms);
    guardScripted(input, maySubmit);
    attachFiles(input, files);
  },
} satisfies Omit<PageHandlers, "read">;
