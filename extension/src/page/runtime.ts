// What every part of the page script shares: its lifetime and its line to the driver.

import type { Channel, Handlers } from "../channel";
import type { PageOps } from "../protocol.gen";

/** The operations that the service calls. */
export type PageHandlers = Handlers<PageOps>;

/** Operations that only the worker calls. */
export type Ops = Record<string, (args: never) => unknown>;

const ending = new AbortController();
let driver: Channel | undefined;

/** Aborts when the lease lets go of this document. Every listener and observer must end with it. */
export const lifetime = ending.signal;

export function begin(channel: Channel): void {
  driver = channel;
}

export function end(): void {
  ending.abort();
}

/** Sends the driver a notice. */
export function notify(event: string, body?: unknown): void {
  driver?.notify(event, body);
}

/** Asks the driver, and waits for its answer. */
export async function request(event: string, body?: unknown): Promise<unknown> {
  return driver?.call(event, body);
}
