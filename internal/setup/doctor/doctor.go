// Package doctor checks each link between an agent and the browser, and says how to mend a broken one.
package doctor

import (
	"cmp"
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

// The links, in the order of Check.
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

// Check examines every link, each before those that depend on it. state is nil if no service answers.
// It repairs nothing.
func Check(home store.Home, state *owner.State) []Finding {
	return []Finding{
		checkFolder(home), checkSettings(home), checkDatabase(home, state), checkService(state),
		checkHost(home), checkExtension(home, state), checkClient(home, state), checkAccess(home, state),
	}
}

// CheckThoroughly is Check that always reads the whole database, where damage to old entries can lie unnoticed.
func CheckThoroughly(home store.Home, state *owner.State) []Finding {
	findings := Check(home, state)
	findings[slices.IndexFunc(findings, func(f Finding) bool { return f.Link == Database })] = checkDatabase(home, nil)
	return findings
}

// CheckUnreachable is Check for a service that could not be reached, and gives why as its fault.
func CheckUnreachable(home store.Home, why error) []Finding {
	findings := Check(home, nil)
	findings[slices.IndexFunc(findings, func(f Finding) bool { return f.Link == Service })] = failed(Service, why, "restart Bridge")
	return findings
}

// FirstBroken returns the finding to act on first, or nil.
func FirstBroken(findings []Finding) *Finding {
	if i := slices.IndexFunc(findings, func(f Finding) bool { return !f.OK }); i >= 0 {
		return &findings[i]
	}
	return nil
}

func sound(link, detail string) Finding { return Finding{Link: link, OK: true, Detail: detail} }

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
		return sound(Folder, fmt.Sprintf("%s, which the first start creates", home))
	case err != nil:
		return broken(Folder, err.Error(), elsewhere)
	case !info.IsDir():
		return broken(Folder, fmt.Sprintf("%s is not a folder", home), elsewhere)
	case runtime.GOOS != "windows" && info.Mode().Perm() != 0o700:
		return broken(Folder, fmt.Sprintf("%s has mode %04o, not 0700", home, info.Mode().Perm()), fmt.Sprintf("run chmod 700 '%s'", home))
	}
	return sound(Folder, string(home))
}

func checkSettings(home store.Home) Finding {
	file := settings.NewFile(home)
	if _, err := file.Load(); err != nil {
		return failed(Settings, err, "correct the file or delete it")
	}
	if _, err := os.Stat(file.Path()); err != nil {
		return sound(Settings, "the defaults")
	}
	return sound(Settings, file.Path())
}

func checkDatabase(home store.Home, state *owner.State) Finding {
	// Reading the whole file takes a while, and a service without a fault has shown that it can write.
	if state != nil && state.Fault == "" {
		return sound(Database, home.DatabasePath())
	}
	if _, err := os.Stat(home.DatabasePath()); err != nil {
		return sound(Database, "not created yet")
	}
	db, err := store.Open(home)
	if err == nil {
		err = errors.Join(db.Check(), db.Close())
	}
	if err != nil {
		return failed(Database, err, "check that its folder can be written")
	}
	return sound(Database, home.DatabasePath())
}

func checkService(state *owner.State) Finding {
	switch {
	case state == nil:
		return failed(Service, owner.ErrNotRunning, "start Bridge")
	case state.Fault != "":
		return failed(Service, errors.New(state.Fault), "restart Bridge")
	case state.Version != version.Number:
		return broken(Service, fmt.Sprintf("it is version %s, and this command is version %s", state.Version, version.Number),
			`quit Bridge and start it again from the newer programs; "bridge install --local" does that for one that starts at sign-in`)
	}
	return sound(Service, fmt.Sprintf("%s %s, process %d", state.Host, state.Version, state.PID))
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
		return sound(Client, "added to "+strings.Join(added, ", "))
	case state != nil:
		// Bridge's own runs and chats are callers too.
		if i := slices.IndexFunc(state.Callers, func(caller gate.CallerInfo) bool { return caller.Door != "run" }); i >= 0 {
			return sound(Client, state.Callers[i].Name+" is connected")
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
	return sound(Access, "not paused")
}
