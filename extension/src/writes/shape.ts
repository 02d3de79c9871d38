// A digest that is equal for two heartbeats and different for two saves.
import { words } from "../redact/field-names";
import type { Leaf } from "./fields";

/** A bare "id" or "count" is not here: it may be the thing that is changed. */
const COUNTER =
  /^(?:|t|n|ts|seq(?:uence)?(?: n[a-z]+)?|counter|ticks?|beats?|ack|rid|rand(?:om)?|cb|elapsed|uptime|timestamp|(?:msg|req|request|trace|correlation|call|ping) ?id)$/i;
const NUMBER_OR_ID = /^(?:[\d.]+|[\da-f-]{8,}(?:_\w+)?)$/i;
/** A time this close to now is the page's clock, and not a date that someone chose. */
const NEAR_MS = 120_000;

// The digest covers secrets, so whoever sees it must not be able to try guesses against it.
const KEY = crypto.getRandomValues(new Uint32Array(2));

function isNow(value: string): boolean {
  if (value.length < 10 || value.length > 35) return false;
  const times = /^\d{4}-\d\d-\d\dT/.test(value) ? [Date.parse(value)] : [Number(value), Number(value) * 1000];
  return times.some((time) => Math.abs(time - Date.now()) < NEAR_MS);
}

/** Leaves out the values of counters, times and message ids. */
export function steadyParts(leaves: Leaf[]): string[] {
  const remoteCall = leaves.some(({ key }) => key === "jsonrpc");
  return leaves.flatMap(({ name, key, value }) => {
    const callId = remoteCall && /^(?:\[\d+\]\.)?id$/.test(name);
    const counts = key !== "" && NUMBER_OR_ID.test(value) && COUNTER.test(words(key));
    return [name, callId || counts || isNow(value) ? "" : value];
  });
}

export function digest(parts: string[]): string {
  let [low = 0, high = 0] = KEY;
  const mix = (code: number) => {
    low = Math.imul(low ^ code, 0x9e3779b1) + (high >>> 15);
    high = Math.imul(high ^ code, 0x85ebca6b) + (low >>> 13);
  };
  for (const part of parts) {
    mix(part.length);
    for (let at = 0; at < part.length; at++) mix(part.charCodeAt(at));
  }
  for (const word of KEY) mix(word);
  return [low, high].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}
