package store

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"
)

// WriteFile replaces a file's content in one step. It keeps the file's mode, and writes through a
// symbolic link, as dotfile managers make. A new file and its folders are private.
func WriteFile(path string, content []byte) error {
	if _, err := os.Lstat(path); err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(content))
}

// CopyProgram installs a private copy of a program, even over one that is running.
func CopyProgram(source, destination string) error {
	program, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	if current, _ := os.ReadFile(destination); !bytes.Equal(current, program) {
		if runtime.GOOS == "windows" {
			// Windows lets a running program be renamed, but not replaced.
			_ = os.Rename(destination, destination+".previous")
		}
		if err := WriteFile(destination, program); err != nil {
			return err
		}
	}
	return os.Chmod(destination, 0o700)
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
