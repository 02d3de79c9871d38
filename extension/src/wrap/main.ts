// Runs in a page's own world, and makes its writes wait for the page script. It has no secret and no policy.
// The page can undo all of it: this guards against what an agent sets off, not against the site itself.
import { tell } from "../writes/messages";
import { wrapBeacon, wrapFetch } from "./fetch";
import { followGuard, isOn } from "./guard";
import { wrapSockets } from "./sockets";
import { wrapTimers } from "./timers";
import { wrapXhr } from "./xhr";

// The wrappers of an earlier lease stay for the document's life.
if (!tell("present", null)) {
  for (const install of [followGuard, wrapFetch, wrapBeacon, wrapXhr, wrapSockets]) install();
  wrapTimers(isOn);
  tell("started", null);
}
