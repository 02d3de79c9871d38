// The toolbar popup. It shows this tab's state and forwards the person's choices; Bridge decides.

import { POPUP_CHANGED, type PopupReply } from "../popup-protocol";
import type { PopupRequest } from "../protocol.gen";
import { element, render, show, write } from "./view";

/** Often enough for a time that is shown in minutes. */
const CLOCK_MS = 10_000;

async function start(): Promise<void> {
  const [active] = await chrome.tabs.query({ active: true, currentWindow: true });
  const tab = active?.id ?? chrome.tabs.TAB_ID_NONE;
  const origin = active?.url && /^https?:/.test(active.url) ? new URL(active.url).origin : undefined;

  async function send(request: PopupRequest): Promise<void> {
    const reply = await chrome.runtime.sendMessage<PopupRequest, PopupReply>(request);
    render(reply.state, origin);
    if (reply.error) complain(reply.error);
  }

  function refresh(): void {
    send({ popup: "state", tab }).catch(complain);
  }

  function command(button: HTMLButtonElement, request: PopupRequest, confirmed: boolean): void {
    button.disabled = true;
    write("error");
    show("waiting", confirmed);
    send(request)
      .catch(complain)
      .finally(() => {
        button.disabled = false;
        show("waiting", false);
      });
  }

  element("offer", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    const level = document.querySelector<HTMLInputElement>("#levels :checked")?.value ?? "read";
    const to = element("caller", HTMLSelectElement).value;
    command(element("attach", HTMLButtonElement), { popup: "attach", tab, level, ...(to && { to }) }, true);
  });
  for (const step of ["continue", "take-over", "detach"] as const) {
    const button = element(step, HTMLButtonElement);
    button.addEventListener("click", () => command(button, { popup: "steer", tab, step }, step === "continue"));
  }
  chrome.runtime.onMessage.addListener((message) => {
    if (message === POPUP_CHANGED) refresh();
  });
  setInterval(refresh, CLOCK_MS);
  refresh();
}

function complain(reason: unknown): void {
  const text = reason instanceof Error ? reason.message : String(reason);
  write("error", text.charAt(0).toUpperCase() + text.slice(1));
}

start().catch(complain);
