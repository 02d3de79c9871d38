package autostart

import (
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"

	"golang.org/x/text/encoding/unicode"
)

const (
	unitName   = "bridge.service"
	agentLabel = "app.bridge.service"
)

// managerCommand is a command, and whether it fails harmlessly when there is nothing for it to do.
type managerCommand struct {
	command  []string
	optional bool
}

func must(command ...string) managerCommand { return managerCommand{command, false} }

func try(command ...string) managerCommand { return managerCommand{command, true} }

// manager is how one system starts programs at sign-in.
type manager struct {
	file   string
	define func(Entry) (string, error)
	// enable follows the writing of the file; disable comes before its removal.
	enable, disable, start, stop []managerCommand
}

func thisManager() (manager, error) {
	switch runtime.GOOS {
	case "darwin":
		return launchd()
	case "windows":
		return taskScheduler()
	}
	return systemd()
}

func systemd() (manager, error) {
	config, err := os.UserConfigDir()
	control := func(words ...string) []string { return append([]string{"systemctl", "--user"}, words...) }
	return manager{
		file:    filepath.Join(config, "systemd", "user", unitName),
		define:  func(e Entry) (string, error) { return systemdUnit(e), nil },
		enable:  []managerCommand{must(control("daemon-reload")...), must(control("enable", unitName)...)},
		disable: []managerCommand{try(control("disable", unitName)...)},
		start:   []managerCommand{try(control("import-environment", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")...), must(control("restart", unitName)...)},
		stop:    []managerCommand{try(control("stop", unitName)...)},
	}, err
}

func launchd() (manager, error) {
	home, err := os.UserHomeDir()
	file, session := filepath.Join(home, "Library", "LaunchAgents", agentLabel+".plist"), "gui/"+strconv.Itoa(os.Getuid())
	stop := try("launchctl", "bootout", session+"/"+agentLabel)
	return manager{
		file:   file,
		define: func(e Entry) (string, error) { return launchAgent(e), nil },
		enable: []managerCommand{try("launchctl", "enable", session+"/"+agentLabel)},
		start:  []managerCommand{stop, must("launchctl", "bootstrap", session, file)},
		stop:   []managerCommand{stop},
	}, err
}

func taskScheduler() (manager, error) {
	config, err := os.UserConfigDir()
	owner, userErr := user.Current()
	if err != nil || userErr != nil {
		return manager{}, errors.Join(err, userErr)
	}
	// All users' tasks share one list of names.
	file, name := filepath.Join(config, "bridge-autostart.xml"), "Bridge "+owner.Uid
	stop := try("schtasks", "/End", "/TN", name)
	return manager{
		file: file,
		define: func(e Entry) (string, error) {
			return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(scheduledTask(e, owner.Uid))
		},
		enable:  []managerCommand{must("schtasks", "/Create", "/F", "/TN", name, "/XML", file)},
		disable: []managerCommand{try("schtasks", "/Delete", "/F", "/TN", name)},
		start:   []managerCommand{must("schtasks", "/Run", "/TN", name)},
		stop:    []managerCommand{stop},
	}, nil
}
