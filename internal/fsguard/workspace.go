package fsguard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// AgentMayEdit reports whether an agent that works in folder may change a file unasked. The path, as the agent
// spelled it, must be a plain one in the folder, free of links, to a file that holds no credentials and that no tool runs by itself.
func (g *Guard) AgentMayEdit(folder, path string) bool {
	way := strings.TrimPrefix(strings.TrimPrefix(path, folder+separator), "./")
	// Agents expand "~" and "@", read "file:" as an address, and trim or replace odd spaces.
	if Check(way) != nil || !filepath.IsLocal(way) || strings.ContainsAny(way, "~:") || way[0] == '@' || way != strings.Join(strings.Fields(way), " ") {
		return false
	}
	for name := range strings.SplitSeq(fold(filepath.FromSlash(way)), separator) {
		// Hooks and tool settings hide behind leading dots, so such names ask, whichever tool they belong to.
		if name == "" || strings.HasPrefix(name, ".") && name != ".gitignore" {
			return false
		}
	}
	if !isFreeOfLinks(folder, way) {
		return false
	}
	folder = Resolve(folder)
	at := Path{filepath.Join(folder, way), filepath.Join(folder, way)}
	if g.reasonByPlace(Path{folder, folder}, Read) != "" {
		// The owner chose a folder in a guarded place, such as a chat's workspace, so only what lies below it counts.
		return reasonByName(fold(filepath.Clean(way)), Write) == "" && !credentialAt(at)
	}
	return g.Reason(at, Write) == ""
}

func isFreeOfLinks(folder, way string) bool {
	for name := range strings.SplitSeq(filepath.ToSlash(way), "/") {
		folder = filepath.Join(folder, name)
		if info, err := os.Lstat(folder); err != nil {
			return errors.Is(err, fs.ErrNotExist)
		} else if !info.IsDir() && !info.Mode().IsRegular() {
			return false
		}
	}
	return true
}

// ErrNotInWorkspace refuses a path that is missing or lies outside, and does not tell which.
var ErrNotInWorkspace = errors.New("there is no such file in the workspace")

// ReadToSend returns up to limit bytes of an ordinary file in a workspace, whose own links are resolved.
// Hidden files and credentials stay on the computer.
func ReadToSend(workspace, path string, limit int64) ([]byte, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	named := Absolute(Expand(path), workspace)
	at := Path{named, Resolve(named)}
	way, inside := below(workspace, at.Real)
	if !inside {
		return nil, ErrNotInWorkspace
	}
	if strings.Contains(separator+way, separator+".") {
		return nil, errors.New("hidden files stay on the computer")
	}
	content, _, err := NearestFolder(workspace).Head(at.Real, limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNotInWorkspace
	case errors.Is(err, ErrNotFile):
		return nil, errors.New("it is not a regular file")
	case err == nil && (reasonByName(fold(way), Read) == holdsCredentials || isCredential(at, content)):
		return nil, errors.New("it holds keys or passwords, which stay on the computer")
	}
	return content, err
}
