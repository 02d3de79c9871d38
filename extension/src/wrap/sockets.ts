// Holds WebSocket messages, and keeps each socket's order. A message that fails is dropped.
import { patch } from "../patch";
import { payloadOf, snapshot } from "./bodies";
import { type Described, hold, report, treatmentOf } from "./guard";

interface Step {
  /** Missing until the step is decided. */
  run?: () => unknown;
  giveUp?: () => void;
}

const queues = new WeakMap<WebSocket, Step[]>();

function queueOf(socket: WebSocket): Step[] {
  const known = queues.get(socket);
  if (known) return known;
  const queue: Step[] = [];
  queues.set(socket, queue);
  socket.addEventListener("close", () => {
    for (const step of queue.splice(0)) step.giveUp?.();
  });
  return queue;
}

function inTurn(socket: WebSocket, run: () => unknown): unknown {
  const queue = queues.get(socket);
  return queue?.length ? void queue.push({ run }) : run();
}

export function wrapSockets(): void {
  patch<WebSocket>(WebSocket.prototype, "send", (call, args, socket) => {
    const { url } = socket;
    const treatment = treatmentOf("", url);
    if (socket.readyState !== WebSocket.OPEN || (treatment === "pass" && !queues.get(socket)?.length))
      return call(args);
    if (treatment === "fail") return undefined;
    const message = snapshot(args[0]);
    const send = () => call([message]);
    if (treatment === "pass") return inTurn(socket, send);
    const write: Described = { via: "socket", method: "", url, headers: {}, payload: payloadOf(message) };
    if (treatment === "report") {
      report(write);
      return inTurn(socket, send);
    }
    const queue = queueOf(socket);
    const step: Step = {};
    queue.push(step);
    step.giveUp = hold(write, (allowed) => {
      step.run = () => allowed && send();
      while (queue[0]?.run) queue.shift()?.run?.();
    });
    return undefined;
  });

  patch<WebSocket>(WebSocket.prototype, "close", (call, args, socket) => inTurn(socket, () => call(args)));
}
