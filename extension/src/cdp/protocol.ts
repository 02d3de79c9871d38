// The DevTools protocol of the browser that this page runs in, which the service exposes to this page alone.
import { Signal } from "./port";

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

declare const cdp: { send(message: string): void; onmessage(message: string): void };

export type Handlers = Record<string, (params: never) => unknown>;

const sessions = new Map<string | undefined, Session>();
let lastId = 0;

/** The connection to one target, or with no id to the browser. */
export class Session {
  readonly events = new Signal<[method: string, params: unknown]>();
  private readonly awaited = new Map<number, PromiseWithResolvers<unknown>>();

  constructor(private readonly id?: string) {
    sessions.set(id, this);
    this.on({
      "Target.detachedFromTarget": ({ sessionId }: { sessionId: string }) => sessions.get(sessionId)?.close(),
    });
  }

  send<T>(method: string, params: object = {}): Promise<T> {
    const reply = Promise.withResolvers<unknown>();
    if (!sessions.has(this.id)) return Promise.reject(new Error("the tab or frame is gone"));
    this.awaited.set(++lastId, reply);
    cdp.send(JSON.stringify({ id: lastId, sessionId: this.id, method, params }));
    return reply.promise as Promise<T>;
  }

  on(handlers: Handlers): void {
    this.events.addListener((method, params) => handlers[method]?.(params as never));
  }

  receive({ id = 0, method, params, result, error }: Message): void {
    if (method) this.events.fire(method, params);
    else if (error) this.awaited.get(id)?.reject(new Error(error.message));
    else this.awaited.get(id)?.resolve(result);
    this.awaited.delete(id);
  }

  private close(): void {
    sessions.delete(this.id);
    for (const reply of this.awaited.values()) reply.reject(new Error("the tab or frame is gone"));
    this.events.fire("closed", {});
  }
}

export const browser = new Session();

cdp.onmessage = (text) => {
  const message: Message = JSON.parse(text);
  sessions.get(message.sessionId)?.receive(message);
};
