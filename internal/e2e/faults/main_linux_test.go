package faults

import (
	"os"
	"testing"

	"bridge/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const scriptManifest = `{"id":"script","name":"Script","version":"1.0.0","kind":"native","entry":"run.sh",
	"capabilities":{"streaming":true,"resume":false,"approvals":true,"nativeMcp":false,"reportsCost":false}}`

// installAgent gives the sandbox a coding agent, "script", that runs a shell script in its job's folder.
func installAgent(t *testing.T, sandbox *rig.Sandbox, script string) {
	t.Helper()
	rig.WriteFile(t, sandbox.Home.Path("harnesses", "script", "harness.json"), scriptManifest)
	rig.WriteFile(t, sandbox.Home.Path("harnesses", "script", "run.sh"), "#!/bin/sh\nread -r _\n"+script)
	t.Cleanup(func() {
		for _, left := range processesOf(sandbox) {
			left.kill()
		}
	})
}

// read gives nothing for a file that is missing.
func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

var must, contains = rig.Must, rig.Contains
