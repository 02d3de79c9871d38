package platform

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"
)

// ShellCommand returns the command that gives a line to the system's shell.
func ShellCommand(line string) *exec.Cmd {
	system, err := windows.GetSystemDirectory()
	cmd := exec.Command(filepath.Join(system, "cmd.exe"))
	cmd.Err = errors.Join(err, cmd.Err)
	// Console programs would otherwise write in the language's old code page, and not in UTF-8.
	line = `"` + filepath.Join(system, "chcp.com") + `" 65001 >nul & ` + line
	// cmd.exe has quoting rules of its own: with /s it drops the outer quotes and leaves the rest alone.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	// Otherwise a git.bat in the working folder would stand in for an allowed "git status".
	cmd.Env = append(ChildEnv(), "NoDefaultCurrentDirectoryInExePath=1")
	return cmd
}

var opening sync.Mutex

// Open hands a file, app or URL to the desktop, and does not wait. A relative target starts at dir.
func Open(target, dir string) error {
	opening.Lock()
	defer opening.Unlock()
	// ShellExecute takes no environment, and passes this process's on.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); isOwnSecret(variable) {
			_ = os.Unsetenv(name)
			defer func() { _ = os.Setenv(name, variable[len(name)+1:]) }()
		}
	}
	file, fileErr := windows.UTF16PtrFromString(target)
	folder, folderErr := windows.UTF16PtrFromString(dir)
	if err := errors.Join(fileErr, folderErr); err != nil {
		return err
	}
	return windows.ShellExecute(0, nil, file, nil, folder, windows.SW_SHOWNORMAL)
}
