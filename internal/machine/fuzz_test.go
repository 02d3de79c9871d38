//go:build unix

package machine

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"bridge/internal/clip"
	"bridge/internal/fsguard"
)

// However a shell lets a script's name be quoted, a remembered command knows the script.
func FuzzScriptsOf(f *testing.F) {
	for _, name := range []string{"build.sh", "my script", "Ann's (1).sh", `$HOME "a" \b`, "a;b=c"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		p := &Power{user: fsguard.Resolve(t.TempDir())}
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

// Output is cut between characters, and only at its start.
func FuzzOutput(f *testing.F) {
	f.Add("aé€😀", uint16(20_000))
	f.Add("\x80", uint16(3))
	f.Fuzz(func(t *testing.T, unit string, times uint16) {
		whole := strings.Repeat(unit[:min(len(unit), 16)], int(times))
		kept, cut := tail(iotest.HalfReader(strings.NewReader(whole)), func(error) {})
		head := clip.Bytes(whole, 100)
		if !strings.HasSuffix(whole, kept) || len(head) > 100 || cut != (kept != whole) {
			t.Fatalf("kept %.40q and %q", kept, head)
		}
		if utf8.ValidString(whole) && (!utf8.ValidString(head) || utf8.RuneCountInString(kept) != min(utf8.RuneCountInString(whole), keptCharacters)) {
			t.Fatalf("kept %d bytes of %d, and %q", len(kept), len(whole), head)
		}
	})
}
