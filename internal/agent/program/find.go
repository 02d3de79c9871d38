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

	"bridge/internal/agent"
	"bridge/internal/fsguard"
)

// PathVariable names a variable that, if set, lists the only folders in which agents are looked for.
const PathVariable = "BRIDGE_AGENT_PATH"

const maxCandidates = 12

// Probe checks all copies at once, and reports the first that is ready, else the first that needs a sign-in, else the first.
func (h Harness) Probe(ctx context.Context, config agent.Config) agent.Availability {
	return h.probe(ctx, h.candidates(config))
}

func (h Harness) probe(ctx context.Context, paths []string) agent.Availability {
	if len(paths) == 0 {
		return h.found(agent.NotInstalled)
	}
	all := make([]agent.Availability, len(paths))
	var probes sync.WaitGroup
	for i, path := range paths {
		probes.Go(func() {
			status, version := agent.CheckFailed, ""
			if p, err := h.at(path); err == nil {
				status, version = h.Check(ctx, p)
			}
			all[i] = h.found(status)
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

func (h Harness) found(status agent.Status) agent.Availability {
	return agent.Found(status, map[agent.Status]string{
		agent.Ready:        "Installed and signed in.",
		agent.AuthRequired: "Not signed in. " + h.SignIn,
		agent.CheckFailed:  "It did not answer a check. See whether \"" + h.Commands[0] + " --version\" works.",
		agent.Unsupported:  "This version lacks what Bridge needs. " + h.Install,
		agent.NotInstalled: "Not found. " + h.Install,
	}[status])
}

// find returns the copy to run. It probes only if there are several, so that a turn starts at once.
func (h Harness) find(ctx context.Context, config agent.Config) (Program, error) {
	switch paths := h.candidates(config); {
	case len(paths) == 1:
		return h.at(paths[0])
	case len(paths) > 1:
		return h.at(h.probe(ctx, paths).Program)
	case h.chosen(config) != "":
		return Program{}, agent.Fail(agent.Unavailable, "%s is set to be %q, which is not a program; correct that, or unset it", h.Name, h.chosen(config))
	}
	return Program{}, agent.Fail(agent.Unavailable, "%s was not found. %s", h.Name, h.Install)
}

func (h Harness) at(path string) (Program, error) {
	p, err := At(path)
	p.timeout = cmp.Or(h.ProbeTimeout, p.timeout)
	return p, err
}

func (h Harness) chosen(config agent.Config) string {
	return cmp.Or(config.String("binary"), strings.TrimSpace(os.Getenv(h.Override)))
}

// candidates lists distinct copies, best first.
func (h Harness) candidates(config agent.Config) []string {
	names := h.Commands
	if chosen := h.chosen(config); chosen != filepath.Base(chosen) && chosen != "" {
		path, _ := filepath.Abs(fsguard.Expand(chosen))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return []string{path}
		}
		return nil
	} else if chosen != "" {
		names = []string{chosen}
	}
	folders := slices.Concat(matches(h.Places), filepath.SplitList(os.Getenv("PATH")), matches(usualFolders()))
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
		found, _ := filepath.Glob(fsguard.Expand(pattern))
		slices.SortStableFunc(found, func(a, b string) int { return CompareVersions(b, a) })
		folders = append(folders, found[:min(len(found), 3)]...)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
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
