// Reports what became of an action, as soon as the page has dealt with it.
import type { Outcome, SettleArgs } from "../../protocol.gen";
import { nextTask, within } from "../../wait";
import { changeCount, nextChange } from "../read/mutations";
import { readOps } from "../read/ops";
import { writesTold } from "../writes";
import { complaintOf } from "./edit";
import { type ActionGuard, latestGuard } from "./guard";
import { followValue } from "./kept";
import { nextFrame } from "./point";

const QUIET_LIMIT_MS = 100;

let waiting: { number: number | undefined; guard: ActionGuard } | undefined;

/** Ends the wait of the settle with that number: the end of its input is not coming. */
export function settleNow({ number }: SettleArgs): void {
  if (waiting && waiting.number === number) waiting.guard.end();
}

export async function settle({ number, since, read }: SettleArgs): Promise<Outcome> {
  const guard = latestGuard();
  // A new document knows nothing of the action that led to it.
  if (!guard) return { watched: false };
  waiting = { number, guard };
  if (number) await guard.inputOver.promise;
  // A router, and a page that has done nothing yet, may have work queued.
  if (!number || guard.rerouted || !guard.changed) await nextTask();
  if (since === changeCount()) {
    await within(QUIET_LIMIT_MS, Promise.race([nextChange(), nextFrame()]));
    await nextTask();
  }
  const { verify, deferredWork, keyDriven } = guard;
  guard.deferredWork = undefined;
  const edited = verify && deferredWork && guard.delivered && !keyDriven;
  if (edited) await deferredWork();
  guard.end();
  await writesTold();
  const { delivered, blocked, held, leaving, changed } = guard;
  const outcome: Outcome = {
    watched: true,
    delivered,
    blocked,
    held,
    leaving,
    changed,
    invalid: guard.invalid && complaintOf(guard.invalid),
    keyDriven,
    value: verify?.() ?? "",
    count: changeCount(),
  };
  const kept = !keyDriven && outcome.value !== "rejected";
  if (edited && kept) followValue(guard.element, verify, guard.followUpSignal());
  const worked = delivered && changed && !held && !leaving && kept;
  return read && worked ? { ...outcome, read: await readOps.read(read) } : outcome;
}
