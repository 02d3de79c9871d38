// The values seen in secret fields, so that they are redacted wherever a page repeats them.
// They stay in the extension's memory for one lease.
import { type Finder, findersOf } from "./finders";
import { Guesses, isGuessable, isWeak, type Writing } from "./guesses";
import type { KnownValue, Report } from "./span";
import { IDENTITY, isIdentityNumber } from "./values";
import { PASSWORD } from "./words";

const MAX_VALUES = 200;
const MAX_LENGTH = 512;
const ITS_OWN_LABEL = new RegExp(`^${PASSWORD}$`, "i");

/** Whether `value` could not be told from ordinary text: redacting it would only point it out. */
function isTooPlain({ value, kind }: KnownValue): boolean {
  if (kind === IDENTITY) return !isIdentityNumber(value);
  if (kind === "card expiry") return !/\d\D+\d/.test(value);
  return (
    value.length < (/^\d+$/.test(value) ? 3 : 4) ||
    /^\W+$/.test(value.replace(/[^\0-~•●]/g, "a")) ||
    ITS_OWN_LABEL.test(value)
  );
}

export class KnownValues {
  /** Called before each search, to add the values that fields hold by now. */
  refresh: (() => void) | undefined;
  /** Grows with each change. */
  version = 0;
  readonly guesses = new Guesses();
  private readonly kinds = new Map<string, string>();
  private finders: Finder[] | undefined;

  /** Reports whether the value is new. */
  add(known: KnownValue): boolean {
    const value = known.value.trim().slice(0, MAX_LENGTH);
    if (this.kinds.has(value) || isTooPlain({ ...known, value })) return false;
    // An agent may type identity numbers, so they have room of their own and cannot push a password out.
    const rivals = this.list().filter(({ kind }) => (kind === IDENTITY) === (known.kind === IDENTITY));
    for (const [at, { value: earlier, kind }] of rivals.entries()) {
      // The first keystrokes of a value are too common to keep.
      const typedOn = earlier.length < 8 && value.length === earlier.length + 1 && value.startsWith(earlier);
      if ((typedOn && kind === known.kind) || at <= rivals.length - MAX_VALUES) this.kinds.delete(earlier);
    }
    this.kinds.set(value, known.kind);
    this.changed();
    return true;
  }

  /** Reports whether the writing changes what is redacted. */
  addWriting(writing: Writing): boolean {
    const { numberLength } = this.guesses;
    this.guesses.add(writing);
    const matters = numberLength !== this.guesses.numberLength || this.list().some(isGuessable);
    if (matters) this.changed();
    return matters;
  }

  list(): KnownValue[] {
    return [...this.kinds].map(([value, kind]) => ({ value, kind }));
  }

  /** It keeps quiet about a value that may be the agent's guess. */
  kindOf(value: string): string | undefined {
    return isWeak(value.trim()) && this.guesses.include(value) ? undefined : this.kinds.get(value.trim());
  }

  find(folded: string, report: Report): void {
    this.refresh?.();
    if (this.kinds.size === 0) return;
    this.finders ??= findersOf(this.list(), this.guesses);
    for (const find of this.finders) find(folded, report);
  }

  private changed(): void {
    this.finders = undefined;
    this.version++;
  }
}

/** This document's values. The worker serves many leases, so it keeps a set for each instead. */
export const pageValues = new KnownValues();
