// Loaded into Command Code for one run. Command Code runs a tool if a mod throws, so nothing here may.
import { spawn } from "node:child_process";
import { connect } from "node:net";
import { createInterface } from "node:readline";

export default async function (cmd) {
  const { socket, timeoutMs, servers } = JSON.parse(process.env.BRIDGE_MOD);
  delete process.env.BRIDGE_MOD;
  cmd.hooks({
    async beforeToolCall(call) {
      const verdict = await askBridge(socket, timeoutMs, call).catch(() => "");
      if (verdict !== "allow") return { block: true, additionalContext: verdict || "Bridge gave no answer." };
    },
  });
  await Promise.all(Object.entries(servers).map(([name, server]) => addServer(cmd, name, server)));
  process.stdout.write('{"type":"bridge_mod_loaded"}\n');
}

function askBridge(socket, timeoutMs, call) {
  return new Promise((resolve, reject) => {
    let verdict = "";
    const link = connect({ path: socket, signal: AbortSignal.timeout(timeoutMs) });
    link.on("data", (data) => {
      verdict += data;
    });
    link.on("error", reject).on("close", () => resolve(verdict));
    link.write(JSON.stringify({ id: call.toolCallId, tool: call.toolName, input: call.input }));
  });
}

// Command Code takes no MCP server for one run only, so the mod is the client.
async function addServer(cmd, name, { command, args, env }) {
  const server = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const gone = new Promise((resolve) => {
    const end = () => resolve({ error: { message: `The MCP server ${name} has stopped.` } });
    server.on("error", end).on("close", end).stdin.on("error", end);
  });
  const waiting = new Map();
  let calls = 0;
  createInterface(server.stdout).on("line", (line) => {
    try {
      const message = JSON.parse(line);
      if (!message.method) waiting.get(message.id)?.(message);
    } catch {
      // Not a reply.
    }
  });
  const call = (method, params) => {
    const id = ++calls;
    send({ id, method, params });
    return Promise.race([gone, new Promise((resolve) => waiting.set(id, resolve))]).finally(() => waiting.delete(id));
  };

  const clientInfo = { name: "command-code", version: "1" };
  await call("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  for (const tool of (await call("tools/list", {})).result?.tools ?? []) {
    cmd.addTool({
      schema: { name: `mcp__${name}__${tool.name}`, description: tool.description, input_schema: tool.inputSchema },
      run: async ({ input }) => toolResult(await call("tools/call", { name: tool.name, arguments: input })),
    });
  }
}

function toolResult({ result, error }) {
  if (error) return { ok: false, error: error.message };
  if (result.isError) return { ok: false, error: result.content.map((part) => part.text).join("\n") };
  const content = result.content.map((part) =>
    part.type === "image"
      ? { type: "image", source: { type: "base64", media_type: part.mimeType, data: part.data } }
      : part,
  );
  return { ok: true, content };
}
