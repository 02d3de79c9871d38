// Package doctor checks each link between an agent and the browser, and says how to fix a broken one.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/settings"
	"bridge/internal/setup/clients"
	"bridge/internal/store"
	"bridge/internal/version"
)

// The links, in the order of Diagnose.
const (
	Folder    = "State folder"
	Settings  = "Settings"
	Database  = "Database"
	Service   = "Service"
	Host      = "Native host"
	Extension = "Extension"
	Client    = "MCP client"
	Access    = "Access"
)

// Finding is the state of one link. Fix is set when it is broken.
type Finding struct {
	Link   string `json:"link"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Diagnose examines every link, each before those that depend on it, and repairs nothing. It also returns the
// service's state, or else why there is none. Thorough adds what is slow: the whole database, and the chats.
func Diagnose(ctx context.Context, api owner.API, home store.Home, thorough bool) (*owner.State, []Finding, error) {
	var state *owner.State
	answer, unreachable := owner.GetState(ctx, api)
	if unreachable == nil {
		state = &answer
	}
	findings := []Finding{
		checkFolder(home), checkSettings(home), checkDatabase(home, thorough || state == nil || state.Fault != ""), checkService(state, unreachable),
		checkHost(home), checkExtension(home, state), checkClient(home, state), checkAccess(home, state),
	}
	if thorough && state != nil {
		findings = append(findings, CheckChats(ctx, api)...)
	}
	return state, findings, unreachable
}

// CheckBrowser examines only the links to the browser.
func CheckBrowser(home store.Home, state *owner.State) []Finding {
	return []Finding{checkHost(home), checkExtension(home, state)}
}

// FirstBroken returns the finding to act on first, or nil.
func FirstBroken(findings []Finding) *Finding {
	if i := slices.IndexFunc(findings, func(f Finding) bool { return !f.OK }); i >= 0 {
		return &findings[i]
	}
	return nil
}

func passed(link, detail string) Finding { return Finding{Link: link, OK: true, Detail: detail} }

func broken(link, detail, fix string) Finding { return Finding{Link: link, Detail: detail, Fix: fix} }

// failed splits one of Bridge's errors, which read "cause; next step". fix serves if it has no next step.
func failed(link string, err error, fix string) Finding {
	message := err.Error()
	if i := strings.LastIndex(message, "; "); i >= 0 {
		message, fix = message[:i], message[i+2:]
	}
	return broken(link, message, fix)
}

func checkFolder(home store.Home) Finding {
	const elsewhere = "set " + store.HomeVariable + " to a folder that you own"
	info, err := os.Stat(string(home))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return passed(Folder, fmt.Sprintf("%s, which the first start creates", home))
	case err != nil:
		return broken(Folder, err.Error(), elsewhere)
	case !info.IsDir():
		return broken(Folder, fmt.Sprintf("%s is not a folder", home), elsewhere)
	case runtime.GOOS != "windows" && info.Mode().Perm() != 0o700:
		return broken(Folder, fmt.Sprintf("%s has mode %04o, not 0700", home, info.Mode().Perm()), fmt.Sprintf("run chmod 700 '%s'", home))
	}
	return passed(Folder, string(home))
}

func checkSettings(home store.Home) Finding {
	file := settings.NewFile(home)
	if _, err := file.Load(); err != nil {
		return failed(Settings, err, "correct the file or delete it")
	}
	if !store.Exists(file.Path()) {
		return passed(Settings, "the defaults")
	}
	return passed(Settings, file.Path())
}

// checkDatabase reads the file only if asked to. That takes a while, and a service without a fault has shown that it can write.
func checkDatabase(home store.Home, read bool) Finding {
	if read && !store.Exists(home.DatabasePath()) {
		return passed(Database, "not created yet")
	}
	if read {
		if err := store.With(home, (*store.DB).Check); err != nil {
			return failed(Database, err, "check that its folder can be written")
		}
	}
	return passed(Database, home.DatabasePath())
}

func checkService(state *owner.State, unreachable error) Finding {
	switch {
	case state == nil:
		return failed(Service, unreachable, "restart Bridge")
	case state.Fault != "":
		return failed(Service, errors.New(state.Fault), "restart Bridge")
	case state.Version != version.Number:
		return broken(Service, fmt.Sprintf("it is version %s, and this command is version %s", state.Version, version.Number),
			`quit Bridge and start it again from the newer programs; "bridge install --local" does that for one that starts at sign-in`)
	}
	return passed(Service, fmt.Sprintf("%s %s, process %d", state.Host, state.Version, state.PID))
}

func checkClient(home store.Home, state *owner.State) Finding {
	var added, installed []string
	var faulty *Finding
	for _, client := range clients.Known(home) {
		switch {
		case client.Added:
			added = append(added, client.Name)
		case client.Problem != "" && faulty == nil:
			faulty = new(failed(Client, errors.New(client.Name+": "+client.Problem), setupFix(client.ID)))
		case client.Installed:
			installed = append(installed, client.ID)
		}
	}
	switch {
	case faulty != nil:
		return *faulty
	case len(added) > 0:
		return passed(Client, "added to "+strings.Join(added, ", "))
	case state != nil:
		// Bridge's own runs and chats are callers too.
		if i := slices.IndexFunc(state.Callers, func(caller gate.CallerInfo) bool { return caller.Door != "run" }); i >= 0 {
			return passed(Client, state.Callers[i].Name+" is connected")
		}
	}
	return broken(Client, "Bridge is in no client's settings, and none is connected", setupFix(installed...))
}

func setupFix(ids ...string) string {
	var commands []string
	for _, id := range ids {
		commands = append(commands, `"bridge mcp setup `+id+`"`)
	}
	return "run " + cmp.Or(strings.Join(commands, " or "), `"bridge mcp setup"`)
}

func checkAccess(home store.Home, state *owner.State) Finding {
	if state == nil && gate.PausedAt(home) || state != nil && state.Paused {
		return broken(Access, "Bridge is paused", `choose Resume in the tray, or run "bridge resume"`)
	}
	return passed(Access, "not paused")
}
