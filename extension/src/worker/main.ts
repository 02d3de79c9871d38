// The service worker. Listeners are added at the top level, so that their events can wake it.
import { watchDownloads } from "./downloads";
import { clearLeftovers } from "./leases";
import { connect } from "./link";
import { watchNavigation } from "./navigation";
import { answerPopup } from "./popup";
import { sessions } from "./session";

chrome.runtime.onConnect.addListener((port) => {
  if (port.name !== "page") return;
  const session = sessions.get(port.sender?.tab?.id ?? -1);
  if (session) session.frames.accept(port);
  else port.disconnect();
});

chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
  sessions.get(tabId ?? -1)?.debugger.dispatch(method, params, sessionId);
});

chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
  const session = sessions.get(tabId ?? -1);
  session?.debugger.detached("the browser withdrew it, as it does while a password manager's menu is open");
  session?.guard.lose();
  // The person pressed Cancel on the browser's debugging bar.
  if (session && reason === "canceled_by_user") {
    session.policy.held = true;
    session.emit("takenOver", undefined);
  }
});

watchNavigation();
if (!BRIDGE_BROWSER) watchDownloads();
chrome.runtime.onMessage.addListener(answerPopup);

const cleared = clearLeftovers();
const wake = () => void cleared.then(connect);
chrome.runtime.onStartup.addListener(wake);
chrome.alarms.onAlarm.addListener(wake);
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
wake();
