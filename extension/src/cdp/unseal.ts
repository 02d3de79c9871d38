// Runs in a page's own world before its scripts. Only an extension can look into a closed shadow root, so
// each is made open, and goes on looking closed to the page.
import { patch } from "../patch";

const sealed = new WeakSet<ShadowRoot>();

patch(Element.prototype, "attachShadow", (call, args) => {
  const init = args[0] as ShadowRootInit | undefined;
  if (init?.mode !== "closed") return call(args);
  // A root that the markup declared can be taken over only in its own mode.
  try {
    const root = call([{ ...init, mode: "open" }]) as ShadowRoot;
    sealed.add(root);
    return root;
  } catch {
    return call(args);
  }
});

patch(Element.prototype, "shadowRoot", (call) => {
  const root = call([]) as ShadowRoot;
  return sealed.has(root) ? null : root;
});

const DECLARED_CLOSED = /(<template\b[^<>]*\bshadowrootmode\s*=\s*["']?)closed/gi;

for (const [owner, name] of [
  [Element.prototype, "setHTMLUnsafe"],
  [ShadowRoot.prototype, "setHTMLUnsafe"],
  [Document, "parseHTMLUnsafe"],
] as const) {
  patch(owner, name, (call, [html, ...rest]) =>
    call([typeof html === "string" ? html.replace(DECLARED_CLOSED, "$1open") : html, ...rest]),
  );
}
