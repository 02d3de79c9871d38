package machine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"bridge/internal/fsguard"
	"bridge/internal/platform"
)

const tempPrefix = ".bridge-"

var tempName = regexp.MustCompile("^" + regexp.QuoteMeta(tempPrefix) + "[A-Z2-7]{12}$")

// replace writes a temporary file and renames it into place, so that a reader or a crash sees the old content or the new.
// stillSafe is checked last, since writing takes long enough for someone else to save the file.
func replace(ctx context.Context, from fsguard.Anchor, path string, content []byte, stillSafe func() error) error {
	folder, err := from.Parent(path, true)
	if err != nil {
		return err
	}
	defer folder.Close()
	// A rename would also replace a read-only file, so first see that this one may be written.
	old, info, err := fsguard.OpenRegular(folder, filepath.Base(path), os.O_WRONLY)
	if err == nil {
		_ = old.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	temporary := tempPrefix + rand.Text()[:12]
	err = writeNew(folder, temporary, content, info)
	if err = cmp.Or(err, context.Cause(ctx), stillSafe()); err == nil {
		err = folder.Rename(temporary, filepath.Base(path))
	}
	if err != nil {
		_ = folder.Remove(temporary)
	}
	return err
}

// removeLeftovers removes the half-written file that a crash may have left beside a path.
func removeLeftovers(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if entry.Type().IsRegular() && tempName.MatchString(entry.Name()) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// writeNew makes a file with the owner and mode of like, or with the usual ones if that is nil.
func writeNew(folder *os.Root, name string, content []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = 0o600
	}
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err == nil && like != nil {
		err = platform.CopyPermissions(file, like)
	}
	return cmp.Or(err, file.Sync(), file.Close())
}
