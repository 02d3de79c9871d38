// Calls and notices over a port, in the message shape of the Go package `wire`.

/** A failure with a code that programs match and a message that people read. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface Failure {
  code?: string;
  message: string;
}

interface Message {
  id?: string;
  method?: string;
  body?: unknown;
  error?: Failure;
}

/** The part of a browser port that a channel needs. */
export interface Port {
  postMessage(message: unknown): void;
  onMessage: { addListener(listener: (message: Message) => void): void };
}

/** `id` is missing for a notice, whose result goes nowhere. */
export type Handler = (method: string, body: unknown, id?: string) => unknown;

/** A handler for each operation in one of protocol.gen.ts's tables. `Context` comes before the arguments. */
export type Handlers<
  Table extends Record<keyof Table, { args: unknown; reply: unknown }>,
  Context extends unknown[] = [],
> = {
  [Name in keyof Table]: (
    ...all: [...Context, Table[Name]["args"]]
  ) => Table[Name]["reply"] | Promise<Table[Name]["reply"]>;
};

export function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return { code: error.code, message: error.message };
  return { message: error instanceof Error ? error.message : String(error) };
}

/** Finds a table's own entry, so that a name such as "constructor" finds nothing. */
export function lookUp<T>(table: Record<string, T>, name: string): T {
  const entry = Object.hasOwn(table, name) ? table[name] : undefined;
  if (entry === undefined) throw new Refusal("unsupported", `the extension has no "${name}"; reload the extension`);
  return entry;
}

/** Calls a handler by name. The sender is trusted to give it the arguments that it declares. */
export function invoke(table: Record<string, (...all: never) => unknown>, name: string, ...all: unknown[]): unknown {
  return Reflect.apply(lookUp(table, name), table, all);
}

export class Channel {
  private lastId = 0;
  private closedBy: Error | undefined;
  private readonly awaited = new Map<string, PromiseWithResolvers<unknown>>();

  constructor(
    private readonly port: Port,
    private readonly handle: Handler,
  ) {
    port.onMessage.addListener((message) => void this.receive(message));
  }

  call<T>(method: string, body?: unknown): Promise<T> {
    if (this.closedBy) return Promise.reject(this.closedBy);
    const id = String(++this.lastId);
    const reply = Promise.withResolvers<unknown>();
    this.awaited.set(id, reply);
    this.send({ id, method, body });
    return reply.promise as Promise<T>;
  }

  notify(method: string, body?: unknown): void {
    this.send({ method, body });
  }

  /** Fails every open and later call. */
  close(reason: Error): void {
    this.closedBy = reason;
    for (const reply of this.awaited.values()) reply.reject(reason);
    this.awaited.clear();
  }

  private send(message: Message): void {
    if (this.closedBy) return;
    try {
      this.port.postMessage(message);
    } catch (error) {
      // A closed port reports itself; a reply that is too large must not leave its caller waiting.
      if (message.id && !message.method && !message.error) this.send({ id: message.id, error: failureOf(error) });
    }
  }

  private async receive(message: Message | null): Promise<void> {
    const { id, method, body, error } = message ?? {};
    if (this.closedBy || method?.startsWith("$")) return;
    if (method === undefined) {
      const reply = this.awaited.get(id ?? "");
      this.awaited.delete(id ?? "");
      if (error) reply?.reject(new Refusal(error.code ?? "", error.message));
      else reply?.resolve(body);
      return;
    }
    try {
      const result = await this.handle(method, body ?? {}, id);
      if (id) this.send({ id, body: result });
    } catch (failure) {
      if (id) this.send({ id, error: failureOf(failure) });
    }
  }
}
