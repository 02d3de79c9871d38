// The page script of one document, in an isolated world that the page cannot reach.
import { ignore } from "../wait";
import { newPort } from "./port";
import type { Session } from "./protocol";
import type { Shim } from "./shim";

const WORLD = "Bridge";

interface Evaluated<T> {
  result: { objectId: string; value: T };
  exceptionDetails?: { text: string };
}

interface DomNode {
  backendNodeId: number;
  shadowRootType?: string;
  children?: DomNode[];
  shadowRoots?: DomNode[];
}

function closedRootsIn(node: DomNode): number[] {
  const inside = [...(node.shadowRoots ?? []), ...(node.children ?? [])].flatMap(closedRootsIn);
  return node.shadowRootType === "closed" ? [node.backendNodeId, ...inside] : inside;
}

/** The id of a frame's document as an object of the page's own world. */
export async function ownDocumentOf(session: Session, frameId: string): Promise<string> {
  const world = await session.send<{ executionContextId: number }>("Page.createIsolatedWorld", {
    frameId,
    worldName: WORLD,
  });
  const { result } = await session.send<Evaluated<never>>("Runtime.evaluate", {
    expression: "document",
    contextId: world.executionContextId,
  });
  const { node } = await session.send<{ node: DomNode }>("DOM.describeNode", { objectId: result.objectId });
  const { object } = await session.send<{ object: { objectId: string } }>("DOM.resolveNode", {
    backendNodeId: node.backendNodeId,
  });
  return object.objectId;
}

export class World {
  private readonly id = crypto.randomUUID();
  readonly port = newPort(
    (message) => void this.call("deliver", { value: JSON.stringify(message) }).catch(ignore),
    () => void this.call("disconnect").catch(ignore),
  );

  private constructor(
    private readonly session: Session,
    private readonly contextId: number,
    /** Unlike a context's id, an object's cannot come to mean another page after a navigation. */
    private readonly shimId: string,
  ) {}

  static async start(session: Session, frameId: string): Promise<World> {
    const [{ executionContextId: contextId }] = await Promise.all([
      session.send<{ executionContextId: number }>("Page.createIsolatedWorld", { frameId, worldName: WORLD }),
      session.send("Runtime.addBinding", { name: "bridgeToHost", executionContextName: WORLD }),
    ]);
    const expression = `${BRIDGE_SCRIPTS.shim}${BRIDGE_SCRIPTS.page};bridgeShim`;
    const started = await session.send<Evaluated<never>>("Runtime.evaluate", { expression, contextId });
    if (started.exceptionDetails) throw new Error("its script did not start");
    return new World(session, contextId, started.result.objectId);
  }

  /** Tells the script its id, and returns the document's real origin, which shows a sandbox. */
  introduce(): Promise<string> {
    return this.call("introduce", { value: this.id });
  }

  receive(payload: string): void {
    if (payload === this.id) this.port.onDisconnect.fire();
    else if (payload.startsWith(this.id)) this.port.onMessage.fire(JSON.parse(payload.slice(this.id.length)));
  }

  /** Hands the script the closed roots that no script made, as those of the document's markup. */
  async findClosedRoots(): Promise<void> {
    const { session, contextId } = this;
    const found = await session.send<Evaluated<never>>("Runtime.evaluate", { expression: "document", contextId });
    const { objectId } = found.result;
    // The markup is far cheaper to get than the tree, and nearly always shows that there are none.
    const markup = await session.send<{ outerHTML: string }>("DOM.getOuterHTML", { objectId, includeShadowDOM: true });
    if (!markup.outerHTML.includes('shadowrootmode="closed"')) return;
    const { node } = await session.send<{ node: DomNode }>("DOM.describeNode", { objectId, depth: -1, pierce: true });
    const adopt = async (backendNodeId: number) => {
      const where = { backendNodeId, executionContextId: contextId };
      const { object } = await session.send<{ object: { objectId: string } }>("DOM.resolveNode", where);
      await this.call("adopt", { objectId: object.objectId });
    };
    await Promise.allSettled(closedRootsIn(node).map(adopt));
  }

  private async call<T>(name: keyof Shim, ...args: object[]): Promise<T> {
    const { result } = await this.session.send<Evaluated<T>>("Runtime.callFunctionOn", {
      objectId: this.shimId,
      functionDeclaration: `function (argument) { return this.${name}(argument) }`,
      arguments: args,
    });
    return result.value;
  }
}
