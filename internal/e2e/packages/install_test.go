//go:build packages && linux

package packages

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/version"
)

const desktopEntry = "share/applications/app.bridge.tray.desktop"

func (s shelf) checksums(t *testing.T) {
	checked := run(t, s.at(dist), "sha256sum", "--check", "SHA256SUMS")
	rig.Contains(t, checked, ".deb: OK", ".tar.gz: OK", "windows-amd64.zip: OK", "chromium.zip: OK", "firefox.zip: OK")
	for browser, own := range map[string]string{"chromium": `"service_worker"`, "firefox": `"gecko"`} {
		rig.Contains(t, run(t, s.at(dist), "unzip", "-p", s.extensionZip(browser), "manifest.json"), own, `"version": "`+version.Number+`"`)
	}
}

func (s shelf) extensionZip(browser string) string {
	return filepath.Join(s.at(dist), "bridge-"+version.Number+"-extension-"+browser+".zip")
}

// unpackTarball returns the path of its installer.
func (s shelf) unpackTarball(t *testing.T) string {
	download := t.TempDir()
	run(t, download, "tar", "-xzf", rig.OnlyMatch(t, filepath.Join(s.at(dist), "bridge-"+version.Number+"-*.tar.gz")))
	return rig.OnlyMatch(t, filepath.Join(download, "*", "install"))
}

func (s shelf) tarball(t *testing.T) {
	person, installer := rig.NewSandbox(t), s.unpackTarball(t)
	rig.Contains(t, rig.Run(t, person.Command(installer)).OK(t), "Installed bridge "+version.Number, "PATH")
	must(t, os.RemoveAll(filepath.Dir(installer)))
	prefix := filepath.Join(person.Dir, ".local")
	usePrograms(t, prefix)
	run(t, prefix, "desktop-file-validate", desktopEntry)
	submitsAForm(t, rig.New(t, browserOptions))
	shellsComplete(t, person, prefix)
}

func (s shelf) installerIsCareful(t *testing.T) {
	const prefix, neighbour = `/opt/R&D "100%"`, "bin/another-program"
	person, installer, stage := rig.NewSandbox(t), s.unpackTarball(t), t.TempDir()
	person.Env = append(person.Env, "DESTDIR="+stage, "PREFIX="+prefix)
	root := stage + prefix
	must(t, os.MkdirAll(filepath.Join(root, "bin"), 0o755))
	must(t, os.WriteFile(filepath.Join(root, "bin/bridge"), []byte("iproute2's"), 0o600))
	for _, args := range [][]string{nil, {"--remove"}} {
		rig.Contains(t, rig.Run(t, person.Command(installer, args...)).Stderr, "left as it is")
	}
	must(t, os.Rename(filepath.Join(root, "bin/bridge"), filepath.Join(root, neighbour)))

	rig.Run(t, person.Command(installer)).OK(t)
	run(t, root, "desktop-file-validate", desktopEntry)
	rig.Contains(t, read(t, root, desktopEntry), `Exec="/opt/R&D \\"100%%\\"/bin/bridge-tray"`)
	rig.Run(t, person.Command(installer, "--remove")).OK(t)
	if left := filesIn(t, root); !slices.Equal(left, []string{neighbour}) || read(t, root, neighbour) != "iproute2's" {
		t.Fatalf("the removal left %q", left)
	}
}

func (s shelf) clone(t *testing.T) {
	prefix := filepath.Join(s.at(clonedHome), ".local")
	usePrograms(t, prefix)
	t.Run("use", func(t *testing.T) {
		r := rig.New(t, browserOptions)
		if said := strings.TrimSpace(r.Bridge(t, "--version").OK(t)); said != "bridge "+nextVersion {
			t.Fatalf("the version is %q", said)
		}
		submitsAForm(t, r)
	})
	run(t, s.at(checkout), "env", "-u", "PREFIX", "HOME="+s.at(clonedHome), "make", "uninstall")
	if left := filesIn(t, prefix); len(left) > 0 {
		t.Fatalf("make uninstall left %q", left)
	}
}
