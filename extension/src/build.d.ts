// The Go bundler fills these in.
declare const BRIDGE_BUILD: string;
declare const BRIDGE_HOST: string;
/** "Firefox" or "Safari". It is empty in the build for Chromium's family, which alone has the debugger. */
declare const BRIDGE_BROWSER: string;
/** The bundled scripts by name. Only the host in cdp/ has them. */
declare const BRIDGE_SCRIPTS: Record<"page" | "wrap" | "shim" | "unseal" | "encoder", string>;
