/** Settles like `work`, or once `ms` have passed with `late()`, which is undefined by default. */
export function within<T, Late = undefined>(ms: number, work: Promise<T>, late?: () => Late): Promise<T | Late> {
  const timeout = Promise.withResolvers<void>();
  const timer = setTimeout(timeout.resolve, ms);
  return Promise.race([work, timeout.promise.then(late)]).finally(() => clearTimeout(timer));
}

/** Resolves after the tasks that are already queued. Unlike a timer, it is not slowed in a background tab. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** For a promise whose failure only means that the tab or frame has gone. */
export function ignore(): undefined {
  return undefined;
}
