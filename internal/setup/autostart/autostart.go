// Package autostart has the system start Bridge at sign-in: packaged programs where they lie, so that an update
// reaches them, and others from a private copy. It needs no administrator.
// Each user has one entry, which belongs to one state folder.
package autostart

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
	"unicode"

	"bridge/internal/platform"
	"bridge/internal/store"
	"bridge/internal/textfile"
)

const commandTimeout = 30 * time.Second

// Folder holds the programs that start at sign-in. It is empty if the Bridge of home does not.
func Folder(home store.Home) string {
	m, found := installed(home)
	if !found {
		return ""
	}
	definition, _ := textfile.ReadFile(m.file)
	return marked(string(definition), programsMark)
}

// Enabled reports whether the Bridge of home starts at sign-in.
func Enabled(home store.Home) bool {
	_, found := installed(home)
	return found
}

// Check reports what stands in the way of Enable, and changes nothing.
func Check(home store.Home) error {
	if strings.ContainsFunc(string(home)+os.Getenv("PATH"), unicode.IsControl) {
		return errors.New("the state folder's path or PATH holds a control character, which cannot go into an autostart entry; remove it")
	}
	if runtime.GOOS == "windows" && strings.Contains(string(home), "%") {
		return errors.New("Task Scheduler would read the % in the state folder's path as a variable; choose another folder with --state-dir")
	}
	_, err := own(home)
	return err
}

// Enable installs or updates the programs and the entry. It starts nothing.
func Enable(ctx context.Context, home store.Home, tray bool) error {
	if err := errors.Join(Check(home), home.Create()); err != nil {
		return err
	}
	m, err := own(home)
	if err != nil {
		return err
	}
	entry := Entry{Home: home, Tray: tray, Path: os.Getenv("PATH")}
	if entry.Program, err = installPrograms(home, tray); err != nil {
		return err
	}
	definition, err := m.define(entry)
	if err != nil {
		return err
	}
	fresh := !Enabled(home)
	if err := store.WriteFile(m.file, []byte(definition)); err != nil {
		return fmt.Errorf("write the autostart entry: %w; check the folder's permissions", err)
	}
	if err = run(ctx, m.enable); err != nil && fresh {
		_ = os.Remove(m.file)
	}
	return err
}

// Start has the system start Bridge now.
func Start(ctx context.Context) error {
	m, err := thisManager()
	if err != nil {
		return err
	}
	return run(ctx, m.start)
}

// Stop has the system end the Bridge that it started for home, if there is one.
func Stop(ctx context.Context, home store.Home) error {
	if m, found := installed(home); found {
		return run(ctx, m.stop)
	}
	return nil
}

// Disable removes the entry of home, if there is one. It stops nothing.
func Disable(ctx context.Context, home store.Home) error {
	if m, found := installed(home); found {
		return errors.Join(run(ctx, m.disable), os.Remove(m.file))
	}
	return nil
}

func installed(home store.Home) (m manager, found bool) {
	m, err := own(home)
	return m, err == nil && store.Exists(m.file)
}

// own returns the system's manager, unless its entry is taken.
func own(home store.Home) (manager, error) {
	m, err := thisManager()
	if err != nil {
		return m, err
	}
	definition, err := textfile.ReadFile(m.file)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	holder := store.Home(marked(string(definition), homeMark))
	if holder == "" {
		return m, fmt.Errorf("%s exists and Bridge did not write it; rename it first", m.file)
	}
	if !home.Is(holder) {
		return m, fmt.Errorf(`Bridge is installed with another state folder; run "bridge uninstall --state-dir %s" first`, holder)
	}
	return m, nil
}

// installPrograms returns the program that is to start, after copying the programs if their folder may not last.
func installPrograms(home store.Home, tray bool) (string, error) {
	programs := []string{platform.BrowserHost, platform.CommandLine}
	if tray {
		programs = append(programs, platform.Tray)
	}
	if program, err := platform.Program(programs[len(programs)-1]); err != nil || platform.Packaged(program) {
		return program, err
	}
	var copied string
	for _, name := range programs {
		source, err := platform.Program(name)
		if err != nil {
			return "", err
		}
		copied = home.Path("bin", filepath.Base(source))
		if err := store.CopyProgram(source, copied); err != nil {
			return "", fmt.Errorf("install %s: %w; check the folder's permissions and free space", name, err)
		}
	}
	return copied, nil
}

func run(ctx context.Context, steps []managerCommand) error {
	for _, s := range steps {
		ctx, cancel := context.WithTimeout(ctx, commandTimeout)
		cmd := exec.CommandContext(ctx, s.command[0], s.command[1:]...)
		cmd.Env, cmd.WaitDelay = platform.ChildEnv(), time.Second
		output, err := cmd.CombinedOutput()
		cancel()
		if err != nil && !s.optional && !errors.Is(err, exec.ErrWaitDelay) {
			return fmt.Errorf(`"%s" failed (%w) %.300s; without it, start "bridge-tray" or "bridge serve" yourself`,
				strings.Join(s.command, " "), err, bytes.TrimSpace(output))
		}
	}
	return nil
}
