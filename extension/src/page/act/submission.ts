// Stops an approved action if the page changes the form between the owner's answer and the sending.
import { notify } from "../runtime";
import { sameValue } from "./compare";
import { isCopy, labelOf, type Shown, type ShownField, seenValues, valuesOf } from "./context";
import { destinationOf, formProperty } from "./facts";
import { cancel, type NavigateEvent, navigation } from "./guard";

const describe = ({ field }: ShownField) => `The field ${JSON.stringify(labelOf(field))}`;
const textOf = (entry: FormDataEntryValue) => (typeof entry === "string" ? entry : entry.name);

class Submission {
  private readonly fields: ShownField[];
  private readonly seen: string[];
  /** The form's latest data. The page's handlers may still be editing it. */
  private data: FormData | undefined;
  private clicked = false;

  constructor(
    private readonly element: Element,
    private readonly shown: Shown,
    private readonly signal: AbortSignal,
  ) {
    this.fields = shown.fields.filter(({ loose }) => !loose);
    this.seen = seenValues(shown.fields);
    const options = { capture: true, signal };
    for (const type of ["pointerdown", "click"]) addEventListener(type, this.onPress, options);
    const { form } = shown;
    if (!form) return;
    const root = form.getRootNode();
    root.addEventListener("submit", (event) => event.target === form && this.onSubmit(event, root), options);
    root.addEventListener("formdata", (event) => event.target === form && this.onData(event, root), options);
    navigation?.addEventListener("navigate", (event) => this.onNavigate(event as NavigateEvent), options);
  }

  private readonly onPress = (event: Event): void => {
    if (!this.clicked) this.stopIf(event, this.changedField(true));
    this.clicked ||= event.type === "click";
  };

  private onSubmit(event: Event, root: Node): void {
    const check = (mayBeEmptied: boolean) =>
      this.stopIf(event, this.changedField(mayBeEmptied) ?? this.changedDestination());
    check(true);
    this.afterHandlers(event, root, () => event.defaultPrevented || check(false));
  }

  /** This event cannot be cancelled. If a script sends the data, only the service can stop the request. */
  private onData(event: Event, root: Node): void {
    const first = !this.data;
    const data = (event as FormDataEvent).formData;
    this.data = data;
    if (!first) return;
    this.afterHandlers(event, root, () => {
      const what = this.changedEntry(data, true);
      if (what) notify("form", { kind: "changed", what });
    });
  }

  private onNavigate(event: NavigateEvent): void {
    if (!this.data || !event.cancelable || event.destination.sameDocument) return;
    const sent = event.formData ?? new URL(event.destination.url).searchParams;
    const sendsForm = [...sent.keys()].join() === [...this.data.keys()].join();
    if (sendsForm) this.stopIf(event, this.changedEntry(this.data, false) ?? this.changedDestination());
  }

  /** Listeners that are added while an event is on its way down run after the page's own. */
  private afterHandlers(event: Event, root: Node, run: () => void): void {
    for (const target of [event.target, root === document ? window : root]) {
      target?.addEventListener(event.type, (heard) => heard === event && run(), { once: true, signal: this.signal });
    }
  }

  private stopIf(event: Event, what: string | undefined): void {
    if (!what) return;
    cancel(event);
    notify("form", { kind: "stopped", what });
  }

  private allows({ values, backing }: ShownField, value: string): boolean {
    return values.some((shown) => sameValue(shown, value)) || (backing && isCopy(value, this.seen));
  }

  /** Until the browser itself is to send the form, an empty field may mean that a script has sent it already. */
  private changedField(mayBeEmptied: boolean): string | undefined {
    const changed = this.fields.find((shown) => {
      const now = valuesOf(shown.field);
      if (mayBeEmptied && now.every((value) => value.trim() === "")) return false;
      return now.length !== shown.values.length || !now.every((value) => this.allows(shown, value));
    });
    return changed && describe(changed);
  }

  /** Entries under other names are the page's own additions, such as a token. */
  private changedEntry(data: FormData, mayBeEmptied: boolean): string | undefined {
    const { form, fields } = this.shown;
    const all = mayBeEmptied ? [] : [...data.values()].map(textOf);
    const checked = new Set<Element>(this.fields.map(({ field }) => field));
    const unchecked = form ? [...formProperty(form, "elements")].filter((control) => !checked.has(control)) : [];
    const open = new Set(unchecked.map((control) => control.getAttribute("name")));
    for (const [name, named] of Map.groupBy(fields, (shown) => shown.name)) {
      if (!name || open.has(name)) continue;
      const sent = data.getAll(name).map(textOf);
      const foreign = sent.some((value) => value !== "" && !named.some((shown) => this.allows(shown, value)));
      const kept = (value: string) =>
        value === "" || [sent, all].some((list) => list.some((it) => sameValue(value, it)));
      const lost = !mayBeEmptied && named.some(({ backing, values }) => !backing && !values.every(kept));
      if ((foreign || lost) && named[0]) return describe(named[0]);
    }
    return undefined;
  }

  private changedDestination(): string | undefined {
    const { form, destination } = this.shown;
    return form && destinationOf(form, this.element) !== destination ? "The form's address" : undefined;
  }
}

/** Holds the form around `element` to what the owner was shown, until `signal` aborts. */
export function guardSubmission(element: Element, shown: Shown, signal: AbortSignal): void {
  new Submission(element, shown, signal);
}
