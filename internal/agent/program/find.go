// Package program finds, probes and runs the command-line programs behind harnesses, never through a shell.
package program

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"bridge/internal/agent"
	"bridge/internal/settings"
)

// PathVariable names a variable that, if set, lists the only folders in which agents are looked for.
const PathVariable = "BRIDGE_AGENT_PATH"

const maxCandidates = 12

// Spec says how to find and check an agent's program.
type Spec struct {
	Name string
	// Commands are the names that it is installed under.
	Commands []string
	// Override names a variable that holds the only path to try. The setting "binary" beats it.
	Override string
	// Places are patterns of folders to try before PATH. "~" is the home folder.
	Places []string
	// Install says how to get it, and SignIn how to sign in.
	Install, SignIn string
	// Patience bounds each probe.
	Patience time.Duration
	// Check probes one copy.
	Check func(ctx context.Context, p Program) (status agent.Status, version string)
}

// settings are those that every program has.
func (s Spec) settings() []settings.Field {
	return []settings.Field{
		{Key: "binary", Title: "Program", Description: "The name or path of " + s.Name + ". Blank lets Bridge find it."},
		{Key: "model", Title: "Model", Description: "Blank leaves the choice to " + s.Name + "."},
	}
}

// Manifest describes the harness of a program that streams, resumes, asks and takes MCP servers.
func (s Spec) Manifest(id string, reportsCost bool, fields ...settings.Field) agent.Manifest {
	can := agent.Capabilities{Streaming: true, Resume: true, Approvals: true, NativeMCP: true, ReportsCost: reportsCost}
	return agent.Builtin(id, s.Name, can, append(s.settings(), fields...)...)
}

// Probe checks all copies at once, and reports the first that is ready, else the first that needs a sign-in, else the first.
func (s Spec) Probe(ctx context.Context, config agent.Config) agent.Availability {
	return s.probe(ctx, s.candidates(config))
}

func (s Spec) probe(ctx context.Context, paths []string) agent.Availability {
	if len(paths) == 0 {
		return s.found(agent.NotInstalled)
	}
	all := make([]agent.Availability, len(paths))
	var probes sync.WaitGroup
	for i, path := range paths {
		probes.Go(func() {
			status, version := agent.CheckFailed, ""
			if p, err := s.at(path); err == nil {
				status, version = s.Check(ctx, p)
			}
			all[i] = s.found(status)
			all[i].Version, all[i].Program = version, path
		})
	}
	probes.Wait()
	for _, status := range []agent.Status{agent.Ready, agent.AuthRequired} {
		if i := slices.IndexFunc(all, func(a agent.Availability) bool { return a.Status == status }); i >= 0 {
			return all[i]
		}
	}
	return all[0]
}

func (s Spec) found(status agent.Status) agent.Availability {
	return agent.Found(status, map[agent.Status]string{
		agent.Ready:        "Installed and signed in.",
		agent.AuthRequired: "Not signed in. " + s.SignIn,
		agent.CheckFailed:  "It did not answer a check. See whether \"" + s.Commands[0] + " --version\" works.",
		agent.Unsupported:  "This version lacks what Bridge needs. " + s.Install,
		agent.NotInstalled: "Not found. " + s.Install,
	}[status])
}

// Find returns the copy to run. It probes only if there are several, so that a turn starts at once.
func (s Spec) Find(ctx context.Context, config agent.Config) (Program, error) {
	switch paths := s.candidates(config); {
	case len(paths) == 1:
		return s.at(paths[0])
	case len(paths) > 1:
		return s.at(s.probe(ctx, paths).Program)
	case s.chosen(config) != "":
		return Program{}, agent.Fail(agent.Unavailable, "%s is set to be %q, which is not a program; correct that, or unset it", s.Name, s.chosen(config))
	}
	return Program{}, agent.Fail(agent.Unavailable, "%s was not found. %s", s.Name, s.Install)
}

func (s Spec) at(path string) (Program, error) {
	p, err := At(path)
	p.patience = cmp.Or(s.Patience, p.patience)
	return p, err
}

func (s Spec) chosen(config agent.Config) string {
	return cmp.Or(config.String("binary"), strings.TrimSpace(os.Getenv(s.Override)))
}

// candidates lists distinct copies, best first.
func (s Spec) candidates(config agent.Config) []string {
	names := s.Commands
	if chosen := s.chosen(config); chosen != filepath.Base(chosen) && chosen != "" {
		path, _ := filepath.Abs(expand(chosen))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return []string{path}
		}
		return nil
	} else if chosen != "" {
		names = []string{chosen}
	}
	folders := slices.Concat(matches(s.Places), filepath.SplitList(os.Getenv("PATH")), matches(usualFolders()))
	if only, set := os.LookupEnv(PathVariable); set {
		folders = filepath.SplitList(only)
	}
	var paths, targets []string
	for _, folder := range folders {
		for _, name := range names {
			path := lookIn(folder, name)
			target, err := filepath.EvalSymlinks(path)
			if path != "" && err == nil && !slices.Contains(targets, target) && len(paths) < maxCandidates {
				paths, targets = append(paths, path), append(targets, target)
				break
			}
		}
	}
	return paths
}

// lookIn ignores a relative folder, which would let the current folder supply the program.
func lookIn(folder, name string) string {
	if !filepath.IsAbs(folder) {
		return ""
	}
	path, _ := exec.LookPath(filepath.Join(folder, name))
	return path
}

// usualFolders are where installers put agents and their runtimes. The PATH of a sign-in session lacks most.
func usualFolders() []string {
	return []string{
		"~/.local/bin", "~/.npm-global/bin", "~/.volta/bin", "~/.bun/bin", "~/.local/share/pnpm", "~/Library/pnpm",
		"~/.nvm/versions/node/*/bin", "~/.local/share/fnm/node-versions/*/installation/bin",
		"~/Library/Application Support/fnm/node-versions/*/installation/bin",
		"~/.local/share/mise/installs/node/*/bin", "~/.asdf/installs/nodejs/*/bin", "~/.nix-profile/bin",
		"~/AppData/Roaming/npm", "~/AppData/Local/pnpm", "~/scoop/shims", filepath.Join(os.Getenv("ProgramFiles"), "nodejs"),
		"/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin", "/usr/bin",
	}
}

// matches lists the folders that exist, with at most the three newest versions for each pattern.
func matches(patterns []string) (folders []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(expand(pattern))
		slices.SortStableFunc(found, func(a, b string) int { return CompareVersions(b, a) })
		folders = append(folders, found[:min(len(found), 3)]...)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

func expand(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

// CompareVersions orders texts by the numbers in them.
func CompareVersions(a, b string) int {
	digits := regexp.MustCompile(`\d+`)
	return slices.CompareFunc(digits.FindAllString(a, -1), digits.FindAllString(b, -1), func(x, y string) int {
		m, _ := strconv.Atoi(x)
		n, _ := strconv.Atoi(y)
		return cmp.Compare(m, n)
	})
}
