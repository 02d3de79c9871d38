// Guards one action: stops input that would land on the wrong element, holds back a
// form that would be submitted without consent, and notes what really happened.
import { elementAt, flatClosest, flatContains, focusedElement } from "../dom";
import { changeCount } from "../read/mutations";
import { actingOn } from "../read/refs";
import { lifetime, notify } from "../runtime";
import { currentField } from "./edit";
import { scriptedSubmitters } from "./facts";
import { givenValues, trackDeferredWork, type Verify } from "./kept";
import { CONTROLS } from "./point";

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "textInput", "keyup"];
// No keyboard has these keys. Their release marks the start and the end of input.
const START_KEY = "F23";
const END_KEY = "F24";
// If the service never comes back for the outcome, the person's own input must work again.
const LONGEST_GUARD_MS = 15_000;

export const { navigation } = window as { navigation?: EventTarget };

export interface NavigateEvent extends Event {
  destination: { sameDocument: boolean; url: string };
  downloadRequest: string | null;
  formData: FormData | null;
  sourceElement?: Element | null;
}

export interface GuardConfig {
  /** The point that the pointer is sent to, and what must still be under it. Without it, keys must reach the target. */
  pointer?: { x: number; y: number; under: Element };
  /** False when nobody was asked about this action, so it must not submit a form. */
  maySubmit: boolean;
  /** Readies the target for keys once their start mark arrives. Until then the guard leaves all input alone. */
  prepare?(): void;
  /** Throws if the target is no longer what was aimed at. */
  recheck(): void;
}

export class ActionGuard {
  delivered = false;
  blocked = false;
  held = false;
  /** True if the page moved to another address without loading one. */
  rerouted = false;
  /** The first field whose value kept its form from being submitted. */
  invalid: HTMLInputElement | undefined;
  /** The check of the value that the action gives, if it gives one. */
  verify: Verify | undefined;
  /** Waits for what the page put off while it took that value. */
  deferredWork: (() => Promise<unknown> | undefined) | undefined;
  /** Runs as the first input reaches the target. */
  onArrival: (() => void) | undefined;
  /** True if the page handled the first key of a text itself, so the rest must come as keys too. */
  keyDriven = false;
  readonly inputOver = Promise.withResolvers<void>();
  private edited = false;
  private readonly changesBefore = changeCount();
  private readonly ending = new AbortController();
  private readonly expiry = setTimeout(() => this.end(), LONGEST_GUARD_MS);
  private readonly departures: Event[] = [];
  private pressed = false;
  private prepared = false;
  /** True once input has left the target midway. The rest of it is dropped. */
  private strayed = false;
  private over = false;
  /** The first character of a text whose key is pressed ahead of it, and that key's events. */
  private firstKey: { text: string; events: Event[] } | undefined;
  private readonly following = new AbortController();

  constructor(
    readonly element: Element,
    private readonly config: GuardConfig,
  ) {
    const options = { capture: true, signal: this.ending.signal };
    lifetime.addEventListener("abort", () => this.end(), options);
    for (const type of config.pointer ? POINTER_EVENTS : KEY_EVENTS) addEventListener(type, this.onInput, options);
    addEventListener("input", () => (this.edited = true), options);
    // These events do not leave their shadow root.
    for (const root of new Set([window, element.getRootNode()])) {
      root.addEventListener("submit", this.onSubmit, options);
      if (config.maySubmit)
        root.addEventListener("invalid", ({ target }) => (this.invalid ??= target as HTMLInputElement), options);
    }
    navigation?.addEventListener("navigate", (event) => this.onNavigate(event as NavigateEvent), options);
    navigation?.addEventListener("currententrychange", () => (this.rerouted = true), options);
  }

  get leaving(): boolean {
    return !this.rerouted && this.departures.some((event) => !event.defaultPrevented);
  }

  get changed(): boolean {
    return this.edited || this.rerouted || changeCount() !== this.changesBefore;
  }

  get ended(): boolean {
    return this.ending.signal.aborted;
  }

  /** Aborts at the next action, when the person uses the page, or after a while. */
  followUpSignal(): AbortSignal {
    return AbortSignal.any([this.following.signal, lifetime, AbortSignal.timeout(LONGEST_GUARD_MS)]);
  }

  endFollowUp(): void {
    this.following.abort();
  }

  expectValue(verify: Verify): void {
    this.verify = verify;
    givenValues.set(this.element, verify);
    this.deferredWork = trackDeferredWork();
  }

  expectFirstKey(text: string): void {
    this.firstKey = { text, events: [] };
  }

  end(): void {
    clearTimeout(this.expiry);
    this.ending.abort();
    this.inputOver.resolve();
  }

  private readonly onInput = (event: Event): void => {
    if (this.over || !this.isOurs(event)) return;
    if (this.config.prepare && !this.prepared) {
      if ((event as KeyboardEvent).code === START_KEY) this.start(event);
      return;
    }
    if (this.isEndMark(event)) {
      cancel(event);
      this.over = this.delivered || this.blocked;
      if (this.over) this.inputOver.resolve();
      return;
    }
    if (!this.delivered && !this.blocked && event.type !== "keyup") {
      this.delivered = this.reaches(event);
      this.blocked = !this.delivered;
      if (this.delivered) this.onArrival?.();
    } else if (this.delivered) this.strayed ||= this.strays(event);
    if (this.blocked || (this.strayed && event.type !== "keyup")) cancel(event);
    else if (this.firstKey) this.onFirstKey(event, this.firstKey);
  };

  /** A handler may move the focus between two keys, or put another control under the second click of two. */
  private strays(event: Event): boolean {
    const { pointer } = this.config;
    if (!pointer) {
      return (
        event.type !== "keyup" &&
        !flatContains(currentField(this.element), focusedElement() ?? document.documentElement)
      );
    }
    if (event.type !== "pointerdown" || !pointer.under.isConnected) return false;
    const { clientX, clientY } = event as MouseEvent;
    const control = flatClosest(elementAt(clientX, clientY), CONTROLS);
    return !!control && !flatContains(pointer.under, control) && !flatContains(control, pointer.under);
  }

  /** Of the first key's character and the whole text that follows it, only one may go in. */
  private onFirstKey(event: Event, { text, events }: { text: string; events: Event[] }): void {
    if (event.type === "keydown" || event.type === "keypress") events.push(event);
    this.keyDriven ||= events.some((key) => key !== event && key.defaultPrevented);
    if (event.type !== "beforeinput" && event.type !== "textInput") return;
    if (this.keyDriven || (event as InputEvent).data === text) cancel(event);
  }

  private start(mark: Event): void {
    cancel(mark);
    this.prepared = true;
    try {
      this.config.prepare?.();
    } catch {
      this.blocked = true;
    }
  }

  /**
   * Input ends with the release of something that is not pressed, which the page never sees. The browser holds
   * every other task back until it has painted, so this is the first moment at which the outcome is known.
   */
  private isEndMark(event: Event): boolean {
    if (event.type === "keyup") return (event as KeyboardEvent).code === END_KEY;
    const stray = event.type === "pointerup" && !this.pressed;
    if (event.type.startsWith("pointer")) this.pressed = event.type === "pointerdown";
    if (stray) addEventListener("mouseup", cancelIfStray, { capture: true, once: true, signal: lifetime });
    return stray;
  }

  /** The person may click elsewhere meanwhile. */
  private isOurs(event: Event): boolean {
    const { pointer } = this.config;
    const { clientX, clientY } = event as MouseEvent;
    // A frame may have moved since the point was worked out, so there every press is checked.
    const here = !pointer || window !== top || Math.hypot(clientX - pointer.x, clientY - pointer.y) < 2;
    return event.isTrusted && here;
  }

  private reaches(event: Event): boolean {
    try {
      this.config.recheck();
    } catch {
      return false;
    }
    const { pointer } = this.config;
    if (!pointer) return flatContains(this.element, focusedElement() ?? document.documentElement);
    const { clientX, clientY } = event as MouseEvent;
    return flatContains(pointer.under, elementAt(clientX, clientY));
  }

  private readonly onSubmit = (event: Event): void => {
    const form = event.target as Element;
    this.invalid = undefined;
    const { submitter } = event as SubmitEvent;
    if (/^dialog$/i.test(submitter?.getAttribute("formmethod") ?? form.getAttribute("method") ?? "")) return;
    if (this.delivered && !this.config.maySubmit) this.hold(event);
    else if (!form.matches("[target]:not([target=_self],[target=''])")) this.departures.push(event);
  };

  private onNavigate(event: NavigateEvent): void {
    const submits = event.formData !== null || event.sourceElement instanceof HTMLFormElement;
    if (submits && this.delivered && !this.config.maySubmit && event.cancelable) this.hold(event);
    else if (!event.destination.sameDocument && event.downloadRequest === null) this.departures.push(event);
  }

  private hold(event: Event): void {
    cancel(event);
    this.held = true;
    scriptedSubmitters.add(this.element);
  }
}

export function cancel(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function cancelIfStray(release: MouseEvent): void {
  if (release.detail === 0) cancel(release);
}

let guard: ActionGuard | undefined;

export function startGuard(element: Element, config: GuardConfig): ActionGuard {
  guard?.end();
  guard?.endFollowUp();
  actingOn(element);
  guard = new ActionGuard(element, config);
  return guard;
}

/** Notifies the driver when the person uses the page, since the agent did not cause what follows. */
export function watchForPerson(): void {
  const onPress = ({ isTrusted }: Event) => {
    if (!isTrusted || guard?.ended === false) return;
    guard?.endFollowUp();
    notify("person.input");
  };
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, onPress, { capture: true, signal: lifetime });
}

/** The guard of the latest action in this document. */
export function latestGuard(): ActionGuard | undefined {
  return guard;
}
