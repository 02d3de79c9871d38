package codex

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/fsguard"
)

const (
	profileName = "bridge-write"
	// oldestWithProfile is the first version known to put a profile from the command line before the person's sandbox_mode.
	oldestWithProfile = "0.177.0"

	// Each read-only path is an argument of Codex's sandbox, and a mount for every command.
	mostReadOnly   = 200
	levelsSearched = 4
)

// writeProfile gives the arguments that select a permission profile: the workspace-write sandbox, with the folder's
// files that run later read-only. It gives none where the plain sandbox must do.
func writeProfile(ctx context.Context, p program.Program, turn *agent.Turn) ([]string, error) {
	// On Windows, Codex turns workspace-write into read-only if it has no sandbox, and is not known to do so for a profile.
	if turn.Mode != agent.Write || runtime.GOOS == "windows" {
		return nil, nil
	}
	paths := filesThatRunLater(turn.Folder)
	if len(paths) == 0 {
		return nil, nil
	}
	status, _ := program.AtLeast(p.Output(ctx, "--version"), versionPattern, oldestWithProfile)
	if status == agent.Unsupported {
		return nil, nil
	}
	saved := savedSandbox(ctx, p, turn)
	if status != agent.Ready || saved == nil {
		return nil, agent.Fail(agent.ProcessError, `Codex did not report its version and settings; see whether "codex" starts, and try again`)
	}
	if len(paths) > mostReadOnly {
		turn.Warn(fmt.Sprintf("The folder has %d files that can run later; only the %d nearest its top are kept read-only.", len(paths), mostReadOnly))
		paths = paths[:mostReadOnly]
	}
	rules := []string{`":workspace_roots"={` + strings.Join(readOnly(paths...), ",") + "}"}
	if saved.ExcludeTmp {
		rules = append(rules, readOnly(":slash_tmp")...)
	}
	if saved.ExcludeTmpdir {
		rules = append(rules, readOnly(":tmpdir")...)
	}
	network := saved.Network && !turn.Confined && !turn.Config.Bool("ignoreUserConfig")
	return []string{
		"-c", "default_permissions=" + program.JSON(profileName),
		"-c", fmt.Sprintf(`permissions.%s={extends=":workspace",network={enabled=%t},filesystem={%s}}`, profileName, network, strings.Join(rules, ",")),
	}, nil
}

func readOnly(paths ...string) (rules []string) {
	for _, name := range paths {
		rules = append(rules, program.JSON(name)+`="read"`)
	}
	return rules
}

// sandboxSettings are the person's sandbox_workspace_write, which a profile does not inherit.
type sandboxSettings struct {
	Network       bool `json:"network_access"`
	ExcludeTmp    bool `json:"exclude_slash_tmp"`
	ExcludeTmpdir bool `json:"exclude_tmpdir_env_var"`
}

// savedSandbox returns nil if Codex does not answer.
func savedSandbox(ctx context.Context, p program.Program, turn *agent.Turn) *sandboxSettings {
	params := program.Object{}
	if turn.TrustFolder {
		params["cwd"] = turn.Folder
	}
	var result struct {
		Config *struct {
			Sandbox sandboxSettings `json:"sandbox_workspace_write"`
		}
	}
	if query(ctx, p, "config/read", params, &result); result.Config == nil {
		return nil
	}
	return &result.Config.Sandbox
}

// filesThatRunLater lists those that exist, from the top of the folder down. Codex takes no pattern for a read-only path,
// and on Linux it guards a missing one with an empty file, which Git sees and a killed run leaves behind.
func filesThatRunLater(folder string) (paths []string) {
	folder = fsguard.Resolve(folder)
	patterns, level := fsguard.RunLater(), []string{"."}
	for range levelsSearched {
		var next []string
		for _, parent := range level {
			entries, _ := os.ReadDir(filepath.Join(folder, parent))
			for _, entry := range entries {
				name := path.Join(parent, entry.Name())
				if runsLater(patterns, name) {
					if target := nameForCodex(folder, name); target != "" && !slices.Contains(paths, target) {
						paths = append(paths, target)
					}
				} else if entry.IsDir() && entry.Name() != "node_modules" {
					next = append(next, name)
				}
			}
		}
		level = next
	}
	return paths
}

func runsLater(patterns []string, name string) bool {
	name = strings.ToLower(name)
	base := path.Base(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if !strings.Contains(pattern, "*") {
			before, found := strings.CutSuffix(name, pattern)
			return found && (before == "" || strings.HasSuffix(before, "/"))
		}
		matched, _ := path.Match(pattern, base)
		return matched
	})
}

// nameForCodex follows links, and is empty for what Codex cannot guard: a link or a name like a pattern fails every command.
func nameForCodex(folder, name string) string {
	target, err := filepath.EvalSymlinks(filepath.Join(folder, name))
	way, inside := strings.CutPrefix(filepath.ToSlash(target), filepath.ToSlash(folder)+"/")
	if err != nil || !inside || strings.ContainsAny(way, "*?[]") {
		return ""
	}
	return way
}
