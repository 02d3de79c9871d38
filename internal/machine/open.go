package machine

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/platform"
)

type openInput struct {
	Target string `json:"target"`
}

func (p *Power) planOpen(_ context.Context, caller *gate.Caller, in openInput) (*gate.Request, error) {
	if in.Target == "" {
		return nil, gate.BadInput("'target' is required")
	}
	if len(in.Target) > longestCommand || strings.ContainsRune(in.Target, 0) {
		return nil, gate.BadInput("a target has at most 100,000 bytes, and no NUL character")
	}
	if err := p.gate.CheckSite(in.Target); err != nil {
		return nil, err
	}
	target := fsguard.Expand(in.Target)
	if strings.Contains(target, "..") && !strings.Contains(strings.TrimPrefix(target, filepath.VolumeName(target)), ":") {
		// The opener would follow a link before it went up, and so reach another file than the prompt shows.
		target = filepath.Clean(target)
	}
	details := []gate.Detail{{Label: "Target", Value: target, Block: true}}
	identify := func() string { return digest("open", target) }
	if path, local := localPath(target); local {
		at, err := fsguard.Locate(p.home, path)
		if err != nil {
			return nil, err
		}
		if _, err := os.Lstat(at.Real); err == nil && at.Real != target {
			details = append(details, gate.Detail{Label: "This is", Value: at.Real})
		}
		identify = func() string { return digest("open", target, at.Real, digestFile(fsguard.Resolve(at.Named))) }
	}
	whole, short := forRecord(target)
	question := commandQuestion(caller, "Open "+short, details, identify)
	question.Warning = "Opening a file, app or link can run a program."
	return &gate.Request{Summary: "Open " + short, Target: whole, Ask: question, Run: func(context.Context, gate.Consent) (gate.Result, error) {
		if err := platform.Open(target, p.user); err != nil {
			return gate.Result{}, fmt.Errorf("the desktop could not be asked to open it: %w", err)
		}
		return gate.Result{Text: "Asked the desktop to open " + target, Data: map[string]string{"opened": target}}, nil
	}}, nil
}

// localPath returns the path that a target names, unless it is the address of something else.
func localPath(target string) (path string, local bool) {
	address, err := url.Parse(target)
	switch {
	case err != nil || address.Scheme == "" || filepath.IsAbs(target):
		return target, true
	case address.Scheme != "file":
		return "", false
	case runtime.GOOS == "windows":
		return strings.TrimPrefix(address.Path, "/") + address.Opaque, true
	}
	return address.Path + address.Opaque, true
}
