package doctor

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bridge/extension/identity"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/setup/hosts"
	"bridge/internal/store"
)

func checkHost(home store.Home) Finding {
	targets, err := hosts.Registered(home)
	if err != nil {
		return failed(Host, err, "check the state folder's permissions")
	}
	if len(targets) == 0 {
		return broken(Host, "it is registered with no browser", `run "bridge browser register"`)
	}
	program := platform.InstalledHost(string(home))
	if _, err := exec.LookPath(program); err != nil {
		return broken(Host, program+" is missing or may not be run", registerFix(targets[0]))
	}
	var names []string
	for _, target := range targets {
		names = append(names, target.String())
	}
	return passed(Host, "registered with "+strings.Join(names, ", "))
}

func registerFix(target hosts.Target) string {
	return `run "bridge browser register ` + target.Flags() + `"`
}

func checkExtension(home store.Home, state *owner.State) Finding {
	if state == nil || len(state.Browsers) == 0 {
		return explainAbsence(home, state != nil)
	}
	var names []string
	for _, browser := range state.Browsers {
		if browser.Outdated {
			return broken(Extension, "the one in "+browser.Name+" is outdated",
				`press Reload on Bridge in chrome://extensions; it must be loaded from the folder that "bridge browser extension" prints`)
		}
		names = append(names, browser.Name)
	}
	return passed(Extension, "connected from "+strings.Join(names, ", "))
}

// explainAbsence reads from the browsers' own preferences why no extension is connected.
func explainAbsence(home store.Home, serviceRuns bool) Finding {
	registered, _ := hosts.Registered(home)
	copies := findCopies(registered)
	if i := slices.IndexFunc(registered, hosts.Target.HasOwnBuild); i >= 0 && len(copies) == 0 {
		// These keep no readable record of an unsigned extension.
		return broken(Extension, "none has connected from "+registered[i].String(), hosts.Directions(registered[i].Browser))
	}
	if len(copies) == 0 {
		var others []hosts.Target
		for _, browser := range hosts.Browsers() {
			others = append(others, hosts.Target{Browser: browser.ID})
		}
		if copies = findCopies(others); len(copies) > 0 {
			return broken(Extension, fmt.Sprintf("it is loaded in %s, where the host is not registered", copies[0].target), registerFix(copies[0].target))
		}
		return broken(Extension, "it is not loaded in any browser", hosts.Directions(""))
	}
	i := slices.IndexFunc(copies, func(c loadedCopy) bool { return c.enabled })
	if i < 0 {
		return broken(Extension, "it is turned off in "+copies[0].where(), "turn on Developer mode and Bridge in chrome://extensions")
	}
	switch loaded := copies[i]; {
	case filepath.IsAbs(loaded.folder) && !store.Exists(loaded.folder):
		return broken(Extension, "it was loaded from "+loaded.folder+", which is gone", hosts.Directions(""))
	case !serviceRuns:
		return passed(Extension, "loaded in "+loaded.where())
	default:
		return broken(Extension, "it is loaded in "+loaded.where()+", which has not connected",
			"open a window of that profile; to work in another profile, load the extension there too")
	}
}

// loadedCopy is the extension as one browser profile knows it.
type loadedCopy struct {
	target          hosts.Target
	profile, folder string
	enabled         bool
}

func (c loadedCopy) where() string { return fmt.Sprintf("the profile %q of %s", c.profile, c.target) }

func findCopies(targets []hosts.Target) []loadedCopy {
	var copies []loadedCopy
	for _, target := range targets {
		dir, _ := target.DataDir()
		profiles, _ := os.ReadDir(dir)
		for _, profile := range profiles {
			if loaded, ok := readProfile(filepath.Join(dir, profile.Name())); ok {
				loaded.target = target
				copies = append(copies, loaded)
			}
		}
	}
	return copies
}

// readProfile looks in both files, since the system decides which of them lists the extensions.
func readProfile(dir string) (loadedCopy, bool) {
	var preferences struct {
		Profile    struct{ Name string }
		Extensions struct {
			Settings map[string]struct {
				Path string
				// Disabled is a list of reasons, or in older browsers a bit mask.
				Disabled json.RawMessage `json:"disable_reasons"`
			}
		}
	}
	preferences.Profile.Name = filepath.Base(dir)
	for _, name := range []string{"Preferences", "Secure Preferences"} {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		_ = json.Unmarshal(content, &preferences)
	}
	setting := preferences.Extensions.Settings[identity.ID]
	enabled := strings.Trim(string(setting.Disabled), "[] 0") == ""
	return loadedCopy{profile: preferences.Profile.Name, folder: setting.Path, enabled: enabled}, setting.Path != ""
}
