package jobs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bridge/internal/agent"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/machine"
	"bridge/internal/store"
)

// kindStart is stored in grants, so it never changes.
const kindStart = "agent.start"

// question asks before a job starts. A grant covers one folder in one mode, with the hooks and tool settings
// that the owner was shown. Full access stands in for the owner only where none of those would load.
func (p *Plan) question(ctx context.Context, home store.Home, caller *gate.Caller) *gate.Question {
	loads := p.manifest.FolderSettings(p.Folder)
	scope, before := p.scope(ctx), statOrNil(p.Folder)
	question := &gate.Question{
		Details: []gate.Detail{{Label: "Task", Value: p.Prompt, Block: true, FromCaller: true}, {Label: "It will be able to", Value: p.abilities()}},
		CoveredBy: func(grant gate.Grant) bool {
			return grant.Kind == kindStart && grant.Scope == scope && !p.manifest.RunsUnasked ||
				machine.IsFullAccess(grant) && (len(loads) == 0 || p.manifest.CanSkipLoads)
		},
		Recheck: func(ctx context.Context) error {
			err := p.checkFolder(ctx)
			if err == nil && (fsguard.Resolve(p.named) != p.Folder || !os.SameFile(before, statOrNil(p.Folder)) || p.scope(ctx) != scope) {
				err = errors.New("the folder, or its hooks and tool settings, changed while the request waited; call again")
			}
			return err
		},
	}
	if p.named != p.Folder {
		question.Details = append(question.Details, gate.Detail{Label: "A link makes this", Value: p.Folder})
	}
	if p.unusable != nil {
		question.Warning, question.Recheck = fmt.Sprintf("Nothing will start, and allowing this only tells the caller why: %v.", p.unusable), nil
		return question
	}
	if len(loads) > 0 {
		question.Warning = "This folder has hooks or tool settings, which can run commands as soon as " + p.agent.Name + " starts."
		question.Details = append(question.Details, gate.Detail{Label: "It will load", Value: strings.Join(loads, "\n"), Block: true})
	}
	if p.manifest.RunsUnasked {
		question.Warning = strings.TrimSpace(question.Warning + " " + p.agent.Name + " runs commands without asking. This is full control of your computer.")
		return question
	}
	if p.Write && p.reachesOwnFiles(home) {
		question.Warning = strings.TrimSpace(question.Warning + " It could change your keys, your start-up files or Bridge itself.")
		return question
	}
	what := fmt.Sprintf("%s agents in %s", map[bool]string{false: "read-only", true: "file-editing"}[p.Write], p.Folder)
	spec := gate.GrantSpec{Kind: kindStart, Scope: scope, Label: "Start " + what}
	hourly := spec
	hourly.For = time.Hour
	question.Offers = []gate.Offer{
		{ID: "hour", Label: "Allow " + what + " for an hour", Grant: &hourly},
		{ID: "always", Label: "Allow " + what + " " + machine.UntilRevoked(caller), Grant: &spec},
	}
	return question
}

func (p *Plan) abilities() string {
	abilities := "Read your files and send them to its model"
	if p.manifest.RunsUnasked {
		return abilities + ", and run commands as you."
	}
	if p.Write {
		abilities += ", and edit those in this folder"
	}
	if p.Write && p.manifest.AddsAnyFile {
		abilities += ". Without asking, it can add or replace files there that run later, such as Git hook settings and instructions for agents"
	}
	if p.Interactive {
		abilities += ". It asks you before it does more"
	}
	if p.WantsTab {
		abilities += ". It asks you for a browser tab first"
	}
	return abilities + "."
}

// reachesOwnFiles reports whether the folder holds, or is among, files that no standing grant may cover.
func (p *Plan) reachesOwnFiles(home store.Home) bool {
	user, _ := os.UserHomeDir()
	self, _ := os.Executable()
	for _, path := range []string{user, string(home), self} {
		if path, _ = filepath.EvalSymlinks(path); store.Home(p.Folder).Holds(path) {
			return true
		}
	}
	return fsguard.New().IsSensitive(p.Folder)
}

// scope names the folder, the mode, and the content of what the agent would load there.
func (p *Plan) scope(ctx context.Context) string {
	digest := sha256.New()
	for _, path := range p.manifest.FolderSettings(p.Folder) {
		target, _ := filepath.EvalSymlinks(path)
		_ = filepath.WalkDir(target, func(path string, _ fs.DirEntry, _ error) error {
			digestFile(digest, path)
			return ctx.Err()
		})
	}
	mode := agent.ReadOnly
	if p.Write {
		mode = agent.Write
	}
	return fmt.Sprintf("%s %x %s", mode, digest.Sum(nil), p.Folder)
}

func digestFile(digest io.Writer, path string) {
	const longestRead = 1 << 20
	var content any
	if info := statOrNil(path); info != nil && info.Mode().IsRegular() {
		if content = fmt.Sprint(info.Size(), info.ModTime()); info.Size() <= longestRead {
			content, _ = os.ReadFile(path)
		}
	}
	_, _ = fmt.Fprintf(digest, "%q %x\n", path, content)
}

func statOrNil(path string) os.FileInfo {
	info, _ := os.Stat(path)
	return info
}
