package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bridge/internal/store"
)

// product says where one MCP client keeps its user settings, and how it describes a server there.
type product struct {
	id, alias, name, command string
	// The settings folder is folder below the person's home, unless variable moves it; subfolder follows either.
	variable, folder, subfolder string
	// files are the names that it reads, the one that wins first. A new file gets the last.
	files  []string
	format format
	shape  shape
}

var standardShape = shape{kind: "stdio", env: "env"}

var products = []product{
	{
		id: "claude-code", alias: "claude", name: "Claude Code", command: "claude", variable: "CLAUDE_CONFIG_DIR",
		files: []string{".claude.json"}, format: jsonFormat{"mcpServers"}, shape: standardShape,
	},
	{
		id: "codex", name: "Codex", command: "codex", variable: "CODEX_HOME", folder: ".codex",
		files: []string{"config.toml"}, format: tomlFormat{"mcp_servers"}, shape: shape{env: "env"},
	},
	{
		id: "opencode", name: "OpenCode", command: "opencode", variable: "XDG_CONFIG_HOME", folder: ".config", subfolder: "opencode",
		files: []string{"opencode.jsonc", "opencode.json"}, format: jsonFormat{"mcp"},
		shape: shape{kind: "local", env: "environment", commandList: true},
	},
	{
		id: "cursor", name: "Cursor", command: "cursor", folder: ".cursor",
		files: []string{"mcp.json"}, format: jsonFormat{"mcpServers"}, shape: standardShape,
	},
}

// IDs lists the clients that Add can set up.
func IDs() []string {
	ids := make([]string, len(products))
	for i, p := range products {
		ids[i] = p.id
	}
	return ids
}

func findProduct(id string) (product, error) {
	for _, p := range products {
		if strings.EqualFold(id, p.id) || id != "" && strings.EqualFold(id, p.alias) {
			return p, nil
		}
	}
	return product{}, fmt.Errorf(`there is no client %q; choose one of %s, or run "bridge mcp setup" for an entry to paste`, id, strings.Join(IDs(), ", "))
}

func (p product) paths() ([]string, error) {
	dir := os.Getenv(p.variable)
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("find the settings of %s: %w; set it and try again", p.name, err)
		}
		dir = filepath.Join(user, p.folder)
	}
	var paths []string
	for _, file := range p.files {
		paths = append(paths, filepath.Join(dir, p.subfolder, file))
	}
	return paths, nil
}

// installed also looks for settings, since a desktop app starts with a bare PATH.
func (p product) installed() bool {
	if _, err := exec.LookPath(p.command); err == nil {
		return true
	}
	paths, _ := p.paths()
	return slices.ContainsFunc(paths, func(path string) bool {
		return store.Exists(path) || p.folder != "" && store.Exists(filepath.Dir(path))
	})
}

// settings opens the file that holds Bridge's entry, or else the one that should.
func (p product) settings() (*settingsFile, error) {
	paths, err := p.paths()
	if err != nil {
		return nil, err
	}
	var chosen *settingsFile
	for _, path := range paths {
		file, err := openSettings(path, p.format)
		if err != nil || file.entry != nil {
			return file, err
		}
		if chosen == nil || !store.Exists(chosen.path) {
			chosen = file
		}
	}
	return chosen, nil
}
