package agent

import (
	"os"
	"path/filepath"
	"strings"

	"bridge/internal/form"
)

// FolderSettings lists the hooks, plug-ins and tool settings that the agent would load in a folder: those in it
// and in the folders above. The person's own, in their home, are left out.
func (m Manifest) FolderSettings(folder string) []string {
	homePath, _ := os.UserHomeDir()
	home, _ := os.Stat(homePath)
	var found []string
	for {
		if info, _ := os.Stat(folder); os.SameFile(info, home) {
			return found
		}
		for _, name := range m.Loads {
			path := filepath.Join(folder, name)
			if _, err := os.Lstat(path); err == nil {
				found = append(found, path)
			}
		}
		if folder == filepath.Dir(folder) {
			return found
		}
		folder = filepath.Dir(folder)
	}
}

// checkFolder keeps an unfamiliar folder's settings from loading unseen.
func (t *Turn) checkFolder(manifest Manifest) error {
	if t.TrustFolder {
		return nil
	}
	found := manifest.FolderSettings(t.Folder)
	// Leaving out nothing would still cost the folder's instructions, such as AGENTS.md.
	if t.TrustFolder = len(found) == 0; t.TrustFolder {
		return nil
	}
	if manifest.CanSkipLoads {
		t.Warn("Left out, since the folder is not trusted: " + strings.Join(found, ", "))
		return nil
	}
	t.starting = true
	answer := t.Ask(t.ctx, form.PermissionForm(t.Name+" would load this folder's hooks and tool settings, which can run commands", strings.Join(found, "\n")))
	t.starting = false
	if t.TrustFolder = answer.Decision == form.Accept; !t.TrustFolder {
		return Fail(PermissionDenied, "%s was not started, since it would load %s, which can run commands; read that, then trust the folder",
			t.Name, strings.Join(found, ", "))
	}
	return nil
}
