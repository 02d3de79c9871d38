//go:build unix

package machine

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"bridge/internal/store"
)

// However a shell lets a script's name be quoted, a remembered command knows the script.
func FuzzScriptsOf(f *testing.F) {
	for _, name := range []string{"build.sh", "my script", "Ann's (1).sh", `$HOME "a" \b`, "a;b=c"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		p := &Power{user: resolve(t.TempDir())}
		script := filepath.Join(p.user, name, name)
		if !utf8.ValidString(name) || strings.ContainsAny(name, "/\n") || strings.Trim(name, ".") == "" ||
			os.Mkdir(filepath.Dir(script), 0o700) != nil || os.WriteFile(script, nil, 0o600) != nil {
			return
		}
		for _, word := range []string{
			"'" + strings.ReplaceAll(name, "'", `'\''`) + "'",
			`"` + regexp.MustCompile("[\"$`\\\\]").ReplaceAllString(name, `\$0`) + `"`,
			regexp.MustCompile(`[^\w.]`).ReplaceAllString(name, `\$0`),
		} {
			for _, command := range []string{"sh -e ./" + word + "/" + word, "cd ./" + word + " && sh ./" + word + " | cat"} {
				if found := p.scriptsOf(command, p.user); found[script] == "" {
					t.Errorf("in %s, found only %q", command, found)
				}
			}
		}
	})
}

// A path leads where the system says that it does, and never into the state folder.
func FuzzLocate(f *testing.F) {
	user := resolve(f.TempDir())
	p := &Power{user: user, home: store.Home(filepath.Join(user, "state"))}
	err := errors.Join(os.Mkdir(string(p.home), 0o700), os.MkdirAll(filepath.Join(user, "a", "b"), 0o700))
	for link, target := range map[string]string{"s": "state", "l": "a/b", "o": "o", "n": "state/new", "u": "l/../../state/new", "a/b/p": ".."} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(user, link)))
	}
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"s/x", "l/p/b", "o/o", "n", "u", "a/../state/", "l/../x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if !filepath.IsLocal(path) {
			return
		}
		at, err := p.locate("~/" + path)
		if err != nil {
			return
		}
		real, err := filepath.EvalSymlinks(at.named)
		if !filepath.IsAbs(at.real) || filepath.Clean(at.real) != at.real || inside(string(p.home), at.real) || err == nil && real != at.real {
			t.Fatalf("%q leads to %q; the system says %q", path, at.real, real)
		}
	})
}

// Output is cut between characters, and only at its start.
func FuzzOutput(f *testing.F) {
	f.Add("aé€😀", uint16(20_000))
	f.Add("\x80", uint16(3))
	f.Fuzz(func(t *testing.T, unit string, times uint16) {
		whole := strings.Repeat(unit[:min(len(unit), 16)], int(times))
		kept := tail(iotest.HalfReader(strings.NewReader(whole)), func(error) {})
		head := cutAt([]byte(whole), 100)
		if !strings.HasSuffix(whole, kept) || len(head) > 100 {
			t.Fatalf("kept %.40q and %q", kept, head)
		}
		if utf8.ValidString(whole) && (!utf8.Valid(head) || utf8.RuneCountInString(kept) != min(utf8.RuneCountInString(whole), keptCharacters)) {
			t.Fatalf("kept %d bytes of %d, and %q", len(kept), len(whole), head)
		}
	})
}
