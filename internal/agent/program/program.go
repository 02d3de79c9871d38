package program

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"bridge/internal/agent"
	"bridge/internal/platform"
)

const (
	probeTimeout = 5 * time.Second
	// SlowStart is the ProbeTimeout for a program that loads a runtime first.
	SlowStart = 20 * time.Second
)

// Program is one copy of an agent.
type Program struct {
	argv    []string
	folders []string
	timeout time.Duration
}

// At prepares the program at a path. A script runs through Node; a Windows shim is replaced by what it starts,
// since cmd.exe would interpret the arguments.
func At(path string) (Program, error) {
	p := Program{argv: []string{path}, folders: searchPath(filepath.Dir(path)), timeout: probeTimeout}
	extension := strings.ToLower(filepath.Ext(path))
	if extension == ".cmd" || extension == ".bat" {
		if p.argv[0] = shimTarget(path); p.argv[0] == "" {
			return p, agent.Fail(agent.Unavailable, `%s would need a shell; give the path of the .exe or .js that it starts as the setting "binary"`, path)
		}
		if extension = strings.ToLower(filepath.Ext(p.argv[0])); extension != ".exe" {
			extension = ".js"
		}
	}
	if !slices.Contains([]string{".js", ".mjs", ".cjs"}, extension) {
		return p, nil
	}
	for _, folder := range p.folders {
		if node := lookIn(folder, "node"); node != "" {
			p.argv = []string{node, p.argv[0]}
			return p, nil
		}
	}
	return p, agent.Fail(agent.Unavailable, "%s needs Node.js, which was not found; install it from nodejs.org", filepath.Base(path))
}

// shimTarget reads a shim of npm, pnpm or Yarn.
func shimTarget(path string) string {
	shim, _ := os.ReadFile(path)
	match := regexp.MustCompile(`"%(?:dp0%|~dp0)\\([^"%]+)"\s+%\*`).FindSubmatch(shim)
	if match == nil {
		return ""
	}
	return filepath.Join(filepath.Dir(path), filepath.FromSlash(strings.ReplaceAll(string(match[1]), `\`, "/")))
}

// searchPath puts a Node that was installed beside the agent first, as the agent was installed for that one.
func searchPath(beside string) []string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if !slices.Contains(folders, beside) && lookIn(beside, "node") != "" {
		folders = slices.Insert(folders, 0, beside)
	}
	for _, folder := range matches(usualFolders()) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// command lays each of envs over those before it.
func (p Program) command(folder string, args []string, envs ...map[string]string) *exec.Cmd {
	cmd := exec.Command(p.argv[0], slices.Concat(p.argv[1:], args)...)
	cmd.Dir = folder
	cmd.Env = append(platform.ChildEnv(), "PATH="+strings.Join(p.folders, string(os.PathListSeparator)), "PWD="+folder, "NO_COLOR=1")
	for _, env := range envs {
		for name, value := range env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// What the program leaves running may hold its output open.
	cmd.WaitDelay = 200 * time.Millisecond
	return cmd
}
