package fsguard

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"bridge/internal/gate"
)

// Why a file was not opened.
var (
	ErrMoved   = fmt.Errorf("%w: the path changed, or has a link that cannot be followed; call again", gate.ErrVoid)
	ErrNotFile = gate.BadInput("path is not a file")
)

// Anchor is the folder from which a path is opened.
type Anchor struct {
	path string
	// identity, if set, is the folder that must be found there.
	identity fs.FileInfo
}

// NearestFolder returns the deepest folder on a resolved path that exists.
func NearestFolder(path string) Anchor {
	for {
		info, err := os.Stat(path)
		if err == nil && info.IsDir() || filepath.Dir(path) == path {
			return Anchor{path, info}
		}
		path = filepath.Dir(path)
	}
}

// Unchanged reports whether the anchor's folder is still the one at its path.
func (a Anchor) Unchanged() bool {
	now, _ := os.Stat(a.path)
	return os.SameFile(now, a.identity)
}

// Enter opens a folder at or below the anchor. The root keeps the way inside the anchor. The way
// was resolved before, so a link on it is new, and might lead to a guarded place inside: it is refused.
func (a Anchor) Enter(folder string, create bool) (*os.Root, error) {
	way, inside := below(a.path, folder)
	if !inside {
		return nil, ErrMoved
	}
	root, err := os.OpenRoot(a.path)
	if err == nil && a.identity != nil {
		root, err = confirm(root, a.identity)
	}
	for name := range strings.SplitSeq(way, separator) {
		if err == nil && name != "" {
			root, err = descend(root, name, create)
		}
	}
	return root, err
}

// descend closes parent.
func descend(parent *os.Root, name string, create bool) (*os.Root, error) {
	defer parent.Close()
	if create {
		if err := parent.Mkdir(name, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	info, err := lstatNoLink(parent, name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOTDIR}
	}
	child, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	return confirm(child, info)
}

func confirm(root *os.Root, identity fs.FileInfo) (*os.Root, error) {
	if opened, err := root.Stat("."); err != nil || !os.SameFile(identity, opened) {
		_ = root.Close()
		return nil, ErrMoved
	}
	return root, nil
}

func lstatNoLink(folder *os.Root, name string) (fs.FileInfo, error) {
	info, err := folder.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return nil, ErrMoved
	}
	return info, err
}

// OpenRegular opens an ordinary file, and never a link, or a device or pipe that could block.
func OpenRegular(folder *os.Root, name string, flag int) (*os.File, fs.FileInfo, error) {
	// An editor that saves by renaming can replace the file between the look and the open.
	const attempts = 8
	for range attempts {
		seen, err := lstatNoLink(folder, name)
		if err != nil {
			return nil, nil, err
		}
		if !seen.Mode().IsRegular() {
			return nil, nil, ErrNotFile
		}
		file, err := folder.OpenFile(name, flag|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, nil, err
		}
		if opened, err := file.Stat(); err == nil && os.SameFile(seen, opened) {
			return file, opened, nil
		}
		_ = file.Close()
	}
	return nil, nil, ErrMoved
}

// Parent opens the folder of the file at a resolved path.
func (a Anchor) Parent(path string, create bool) (*os.Root, error) {
	if path == a.path {
		return nil, ErrNotFile
	}
	return a.Enter(filepath.Dir(path), create)
}

// Open opens the ordinary file at a resolved path for reading.
func (a Anchor) Open(path string) (*os.File, fs.FileInfo, error) {
	folder, err := a.Parent(path, false)
	if err != nil {
		return nil, nil, err
	}
	defer folder.Close()
	return OpenRegular(folder, filepath.Base(path), os.O_RDONLY)
}

// Head returns up to limit bytes from the start of the file at a resolved path.
func (a Anchor) Head(path string, limit int64) ([]byte, fs.FileInfo, error) {
	file, info, err := a.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limit))
	return content.Bytes(), info, err
}
