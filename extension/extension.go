// Package extension holds the browser extension's source, and bundles it on demand.
package extension

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/natefinch/atomic"

	"bridge/internal/version"
)

//go:embed src static firefox
var files embed.FS

// stampFile names the build that a folder holds. It is written last, so a cut-off unpack is redone.
const stampFile = "build.txt"

// Build identifies this source and version. The extension reports it, so that an outdated copy is noticed.
var Build = sync.OnceValue(func() string {
	sum := sha256.New()
	_, _ = fmt.Fprint(sum, version.Number)
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := files.ReadFile(name)
		_, _ = fmt.Fprintf(sum, "%s %d %s", name, len(content), content)
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:8])
})

// Unpack writes the extension to dir, ready for "Load unpacked", unless dir already holds this build.
func Unpack(dir string) error { return Variant{}.Unpack(dir) }

// Renew brings the unpacked extensions up to this build. Firefox's is bundled only for those who have it.
func Renew(dir, firefoxDir string) error {
	if _, err := os.Stat(firefoxDir); err != nil {
		return Unpack(dir)
	}
	return errors.Join(Unpack(dir), Firefox().Unpack(firefoxDir))
}

// Unpack writes the variant to dir, unless dir already holds this build.
func (v Variant) Unpack(dir string) error {
	if stamp, _ := os.ReadFile(filepath.Join(dir, stampFile)); string(stamp) == Build() {
		if _, err := os.Stat(filepath.Join(dir, manifestFile)); err == nil {
			return nil
		}
	}
	output, err := v.bundle()
	if err != nil {
		return err
	}
	static, err := files.ReadDir("static")
	for _, entry := range static {
		output[entry.Name()], _ = files.ReadFile("static/" + entry.Name())
	}
	err = errors.Join(err, v.adapt(output), os.MkdirAll(dir, 0o700))
	for name, content := range output {
		if err == nil {
			err = atomic.WriteFile(filepath.Join(dir, name), bytes.NewReader(content))
		}
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, stampFile), []byte(Build()), 0o600)
	}
	if err != nil {
		return fmt.Errorf("unpack the extension: %w; check that the folder is writable", err)
	}
	return nil
}
