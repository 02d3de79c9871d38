package program

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

// The program that an npm shim starts is read from it, wherever the line stands.
func FuzzShimTarget(f *testing.F) {
	f.Add("@ECHO off\r\nSET dp0=%~dp0\r\n", `node_modules\@a\b c\cli.js`)
	f.Fuzz(func(t *testing.T, before, target string) {
		if target == "" || !utf8.ValidString(target) || strings.ContainsAny(target, `"%`) || strings.Contains(before, "%*") {
			return
		}
		shim := put(t, filepath.Join(t.TempDir(), "agent.cmd"), before+"\r\n"+`"%_prog%"  "%dp0%\`+target+`" %*`+"\r\n")
		if got := shimTarget(shim); got != filepath.Join(filepath.Dir(shim), strings.ReplaceAll(target, `\`, "/")) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzCompareVersions(f *testing.F) {
	f.Add(uint32(9), uint32(10), "v")
	f.Fuzz(func(t *testing.T, a, b uint32, prefix string) {
		if got := CompareVersions(fmt.Sprintf("%s.%d.9", prefix, a), fmt.Sprintf("%s.%d.9", prefix, b)); got != cmp.Compare(a, b) {
			t.Fatalf("got %d", got)
		}
	})
}
