// Package harnesses lists the harnesses that Bridge knows.
package harnesses

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"bridge/internal/agent"
	"bridge/internal/agent/acp"
	"bridge/internal/agent/claude"
	"bridge/internal/agent/codex"
	"bridge/internal/agent/commandcode"
	"bridge/internal/agent/mock"
	"bridge/internal/agent/pi"
	"bridge/internal/agent/plugin"
	"bridge/internal/store"
)

// Load returns the built-in harnesses, then the plug-ins of a state folder, each in a folder under "harnesses".
// It starts no program. The error names each plug-in that did not load; the registry is usable all the same.
func Load(home store.Home) (agent.Registry, error) {
	registry := agent.Registry{
		codex.Harness(), claude.Harness(), commandcode.Harness(), acp.OpenCode(), pi.Harness(), acp.Gemini(), acp.Hermes(),
		plugin.HTTP(), mock.Harness{},
	}
	var faults []error
	entries, _ := os.ReadDir(home.Path("harnesses"))
	for _, entry := range entries {
		folder := home.Path("harnesses", entry.Name())
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		harness, err := plugin.Load(folder)
		if err != nil {
			faults = append(faults, err)
		} else if _, err := registry.Get(harness.Manifest().ID); err == nil {
			faults = append(faults, fmt.Errorf(`%s: the field "id" is that of another harness`, filepath.Join(folder, plugin.FileName)))
		} else {
			registry = append(registry, harness)
		}
	}
	return registry, errors.Join(faults...)
}
