package jobs

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bridge/internal/gate"
	"bridge/internal/platform"
)

const gitTimeout = 5 * time.Second

// guardCheckout lets an agent write only in a linked worktree or outside Git, so that it cannot spoil
// the checkout that a person works in. Whatever Git leaves unclear is refused.
func guardCheckout(ctx context.Context, folder string) error {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "rev-parse", "--git-dir", "--git-common-dir")
	// Git's own variables could point it at another repository, or stop it from finding this one.
	cmd.Env = slices.DeleteFunc(platform.ChildEnv(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_DISCOVERY_ACROSS_FILESYSTEM=1")
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = folder, &complaint, time.Second
	output, err := cmd.Output()
	if strings.HasPrefix(complaint.String(), "fatal: not a git repository (or any") {
		return nil
	}
	var folders []os.FileInfo
	for line := range strings.Lines(string(output)) {
		path := strings.TrimRight(line, "\r\n")
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		info, _ := os.Stat(path)
		folders = append(folders, info)
	}
	switch {
	case err != nil || len(folders) != 2 || slices.Contains(folders, nil):
		return gate.BadInput(`writing is refused, since Git could not say whether %s is a primary checkout; see that "git status" works there`, folder)
	case os.SameFile(folders[0], folders[1]):
		return gate.BadInput(`writing is refused in %s, a primary Git checkout; make a linked worktree with "git worktree add" and start the job there`, folder)
	}
	return nil
}
