// Runs each *.test.ts under this folder. Node 20 cannot load TypeScript, so the product's own esbuild bundles it first.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";

const bundles = "../.cache/extension-tests";

function run(program, args, cwd) {
  const { status, error } = spawnSync(program, args, { cwd, stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

rmSync(bundles, { recursive: true, force: true });
const options = ["--bundle", "--platform=node", "--sourcemap=inline", "--log-level=warning", `--outdir=${bundles}`];
run("go", ["run", "github.com/evanw/esbuild/cmd/esbuild", "test/**/*.test.ts", ...options]);
run(process.execPath, ["--enable-source-maps", "--test", "--test-reporter=spec", ...process.argv.slice(2)], bundles);
