package internal_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEachSecurityPromiseNamesTestsThatExist(t *testing.T) {
	var sources strings.Builder
	here := os.DirFS(".")
	err := fs.WalkDir(here, ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, "_test.go") {
			var source []byte
			source, err = fs.ReadFile(here, path)
			sources.Write(source)
		}
		return err
	})
	page, failure := os.ReadFile("../docs/security.md")
	promises := regexp.MustCompile(`(?m)^\| \*\*.*`).FindAllString(string(page), -1)
	if err != nil || len(promises) == 0 {
		t.Fatalf("found %d promises: %v, %v", len(promises), err, failure)
	}
	for _, promise := range promises {
		names := regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(promise, -1)
		if len(names) == 0 {
			t.Errorf("no test is named for %s", promise)
		}
		for _, name := range names {
			if !strings.Contains(sources.String(), "func "+name+"(") {
				t.Errorf("there is no %s", name)
			}
		}
	}
}
