/** The bundled scripts by name, which the service defines before it runs the host. */
declare const BRIDGE_SCRIPTS: Record<"page" | "shim" | "unseal" | "encoder", string>;

export const scripts = BRIDGE_SCRIPTS;
