// The page script. It is injected into a leased tab's granted frames, and lives as long as its port.
import { Channel, invoke, Refusal } from "../channel";
import { ignore } from "../wait";
import { watchForPerson } from "./act/guard";
import { actOps } from "./act/ops";
import { frameOps } from "./frames";
import { pixelOps } from "./pixels/tracker";
import { readOps } from "./read/ops";
import { begin, end, lifetime, type Ops } from "./runtime";
import { secretOps, startSecrets } from "./secrets";
import { endWrites, startWrites, writeOps } from "./writes";

/** It arrives once the worker has checked this document's origin. Nothing is read before it. */
function start(args: Parameters<typeof startSecrets>[0] & Parameters<typeof startWrites>[0]): void {
  startSecrets(args);
  startWrites(args);
  watchForPerson();
}

const ops: Ops = { ...frameOps, ...actOps, ...readOps, ...secretOps, ...pixelOps, ...writeOps, start };

const port = chrome.runtime.connect({ name: "page" });
const channel = new Channel(port, (op, args) => invoke(ops, op, args));
begin(channel);

function stop(leaving: boolean): void {
  endWrites(leaving);
  channel.close(new Refusal("released", "the tab was released"));
  port.disconnect();
  end();
}

/** A worker that was stopped sleeps on until something calls it. This fails if the extension is gone. */
const wakeWorker = async () => chrome.runtime.sendMessage("wake");

port.onDisconnect.addListener(() => {
  stop(false);
  wakeWorker().catch(ignore);
});
// A page that goes into the back/forward cache loses its port without being told.
addEventListener("pagehide", (event) => event.isTrusted && stop(true), { signal: lifetime });
