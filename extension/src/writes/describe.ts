// Turns what a page is sending into what the service may see of it.
import type { Write } from "../protocol.gen";
import type { KnownValues } from "../redact/known";
import { redactUrl } from "../redact/text";
import { parseBody } from "./body";
import { flatten, type Leaf, redactFields } from "./fields";
import { LONGEST_BODY, type Outgoing } from "./messages";
import { digest, steadyParts } from "./shape";

const LONGEST_ADDRESS = 2000;

/** An override never makes a read of a write, since the server may ignore it. */
function methodOf({ method, headers }: Outgoing, leaves: Leaf[]): string {
  const overrides = [
    ...Object.entries(headers).flatMap(([name, value]) => (name.includes("method") ? value : [])),
    ...leaves.flatMap(({ name, value }) => (name === "_method" ? value : [])),
  ];
  const named = overrides.map((name) => name.toUpperCase());
  const overriding = (name: string) => name === method || named.includes(name);
  return method && (["DELETE", "PUT", "PATCH", "POST"].find(overriding) ?? method);
}

/** Hides the parameters that their names mark as secret, as well as those that look it. */
function addressOf(url: URL, known: KnownValues): string {
  const pairs = url.search.split("&").map((pair) => {
    const secret = flatten([...new URLSearchParams(pair)]).find((leaf) => leaf.secret)?.secret;
    return secret ? `${pair.split("=", 1)[0]}=[redacted ${secret}]` : pair;
  });
  const address = url.origin + url.pathname + pairs.join("&");
  return redactUrl(address, known).slice(0, LONGEST_ADDRESS).toWellFormed();
}

export function describe(outgoing: Outgoing, known: KnownValues): Omit<Write, "id" | "granted" | "action" | "waits"> {
  const { via, headers, payload } = outgoing;
  const url = new URL(outgoing.url);
  const body = parseBody(payload, headers["content-type"]);
  const [query, leaves] = [flatten([...url.searchParams]), flatten(body.entries)];
  const { fields, cut } = redactFields(leaves, known);
  const method = methodOf(outgoing, [...query, ...leaves]);
  const size = payload?.size ?? 0;
  const partial = size > LONGEST_BODY && !payload?.entries;
  // A body that was not read to its end is like no other.
  const unread = partial || (body.kind === "opaque" && !body.rest) ? String(Math.random()) : "";
  const place = url.origin + url.pathname;
  return {
    via,
    method,
    url: addressOf(url, known),
    query: redactFields(query, known).fields,
    fields,
    body: cut || partial ? "large" : body.kind,
    size,
    shape: digest([method, place, ...steadyParts(query), "", ...steadyParts(leaves), body.rest ?? "", unread]),
  };
}
