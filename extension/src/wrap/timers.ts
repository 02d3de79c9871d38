// Traces a callback back through timers, so that a late write is put down to the action that set it off.
import { patch } from "../patch";

/** A request library awaits a few promises before it sends. */
const PROMISE_STEPS = 24;

export const now = performance.now.bind(performance);
const settled = (async () => undefined)();

/** The chain of timers whose callback is running. */
let running: { began: number } | undefined;

/** When the running chain of timers began. Outside of one, that is now. */
export const chainStart = () => running?.began ?? now();

async function enter(began: number): Promise<void> {
  const chain = { began };
  running = chain;
  for (let step = 0; step < PROMISE_STEPS; step++) await settled;
  if (running === chain) running = undefined;
}

export function wrapTimers(isOn: () => boolean): void {
  for (const name of ["setTimeout", "setInterval"]) {
    patch(window, name, (call, args) => {
      const [callback, ...rest] = args;
      if (typeof callback !== "function" || !isOn()) return call(args);
      const began = chainStart();
      function traced(this: unknown, ...given: unknown[]) {
        void enter(began);
        return Reflect.apply(callback as () => unknown, this, given);
      }
      return call([traced, ...rest]);
    });
  }
}
