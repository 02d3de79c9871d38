//go:build packages && linux

package packages

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"bridge/internal/e2e/rig"
	"bridge/internal/version"
)

const (
	nextVersion   = version.Number + ".1"
	shelfVariable = "BRIDGE_TEST_SHELF"
)

func TestMain(m *testing.M) { rig.Main(m) }

// shelf is a folder that holds what the tests install.
type shelf string

func (s shelf) at(name string) string { return filepath.Join(string(s), name) }

// The shelf's folders.
const (
	// dist is a copy of what "make dist" made, and nextDist holds the .deb of a later version.
	dist, nextDist = "dist", "next"
	// clonedHome is where a clone, since deleted, installed that version.
	clonedHome = "home"
	// standIns holds a systemctl that runs the user's unit.
	standIns = "stand-ins"
	// checkout is another clone, in which nothing was built.
	checkout = "checkout"
)

func TestPackages(t *testing.T) {
	s := shelf(os.Getenv(shelfVariable))
	if s == "" {
		s = stock(t)
	}
	if os.Geteuid() == 0 {
		s.runAsNobody(t)
		return
	}
	t.Run("checksums", s.checksums)
	t.Run("the .deb is well formed", s.wellFormed)
	t.Run("from the .deb, and an update", s.debAndUpdate)
	t.Run("from the tarball", s.tarball)
	t.Run("the installer keeps to its own files", s.installerIsCareful)
	t.Run("from a clone", s.clone)
}

// stock does all that needs the Go caches or this checkout, which only the caller may be able to read.
func stock(t *testing.T) shelf {
	// The rig removes this folder. t.TempDir is too long for the path of a socket.
	dir, err := os.MkdirTemp("", "")
	must(t, err)
	s := shelf(dir)
	must(t, os.CopyFS(s.at(dist), os.DirFS(rig.Dist(t))))
	must(t, os.CopyFS(s.at(standIns), os.DirFS("../remote/testdata")))

	// The origin is made from the files as they are now, committed or not.
	origin, clone := s.at("origin"), s.at("clone")
	git := []string{"git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false", "--git-dir", origin, "--work-tree", "."}
	run(t, dir, "git", "init", "--bare", origin)
	run(t, rig.Root(), append(git, "add", "--all")...)
	run(t, rig.Root(), append(git, "commit", "--no-verify", "--message", "Test")...)
	run(t, dir, "git", "clone", "file://"+origin, s.at(checkout))
	run(t, dir, "git", "clone", "file://"+origin, clone)
	run(t, clone, "sed", "-i", `s/"`+version.Number+`"/"`+nextVersion+`"/`, "internal/version/version.go")
	run(t, clone, "make", "install", "dist", "PREFIX="+s.at(clonedHome+"/.local"), "PACKAGES=deb", "DIST="+s.at(nextDist))
	must(t, os.RemoveAll(clone))
	return s
}

// runAsNobody runs these tests again without root.
func (s shelf) runAsNobody(t *testing.T) {
	const nobody = 65534
	self, err := os.Executable()
	must(t, err)
	run(t, string(s), "cp", self, "packages.test")
	run(t, string(s), "chmod", "o+x", "..")
	run(t, string(s), "chown", "-R", strconv.Itoa(nobody), ".")
	cmd := exec.CommandContext(t.Context(), s.at("packages.test"), os.Args[1:]...)
	cmd.Env = append(os.Environ(), shelfVariable+"="+string(s), "TMPDIR="+string(s), "HOME="+string(s))
	cmd.Dir, cmd.Stdout, cmd.Stderr = string(s), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	must(t, cmd.Run())
}

// run is for tools, which may take long and need the caller's environment.
func run(t *testing.T, dir string, words ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "MAKEFLAGS=", "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// filesIn lists all but folders, relative to dir.
func filesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

var must = rig.Must
