// Reports what became of an action, as soon as the page has dealt with it.
import { nextTask, within } from "../../wait";
import { changeCount, nextChange } from "../read/mutations";
import { readOps } from "../read/ops";
import { complaintOf } from "./edit";
import { latestWatch, type Watch } from "./guard";
import { followValue } from "./kept";
import { nextFrame } from "./point";

const QUIET_LIMIT_MS = 100;

interface Settling {
  /** Set if input is being sent together with this request, which then waits for its end. */
  number?: number;
  /** If the page has not changed since an earlier report's `count`, it gets one more frame. */
  since?: number;
  /** The arguments of a read to make at once, if the action plainly worked. */
  read?: Parameters<typeof readOps.read>[0];
}

let waiting: { number: number | undefined; watch: Watch } | undefined;

/** Ends the wait of the settle with that number: the end of its input is not coming. */
export function settleNow({ number }: { number: number }): void {
  if (waiting?.number === number) waiting.watch.end();
}

export async function settle({ number, since, read }: Settling) {
  const watch = latestWatch();
  // A new document knows nothing of the action that led to it.
  if (!watch) return { watched: false };
  waiting = { number, watch };
  if (number) await watch.inputOver.promise;
  // A router, and a page that has done nothing yet, may have work queued.
  if (!number || watch.rerouted || !watch.changed) await nextTask();
  if (since === changeCount()) {
    await within<unknown>(QUIET_LIMIT_MS, Promise.race([nextChange(), nextFrame()]), () => undefined);
    await nextTask();
  }
  const { verify, deferredWork, keyDriven } = watch;
  watch.deferredWork = undefined;
  const edited = verify && deferredWork && watch.delivered && !keyDriven;
  if (edited) await deferredWork();
  watch.end();
  const { delivered, blocked, held, leaving, changed } = watch;
  const outcome = {
    watched: true,
    delivered,
    blocked,
    held,
    leaving,
    changed,
    invalid: watch.invalid && complaintOf(watch.invalid),
    keyDriven,
    value: verify?.() ?? "",
    count: changeCount(),
  };
  const kept = !keyDriven && outcome.value !== "rejected";
  if (edited && kept) followValue(watch.element, verify, watch.aftermath());
  const worked = delivered && changed && !held && !leaving && kept;
  return read && worked ? { ...outcome, read: await readOps.read(read) } : outcome;
}
