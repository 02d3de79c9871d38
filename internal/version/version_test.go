package version

import (
	"os"
	"regexp"
	"testing"
)

func TestOtherFilesNameThisVersion(t *testing.T) {
	for file, pattern := range map[string]string{"FyneApp.toml": `(?m)^Version = "(.*)"`, "CHANGELOG.md": `(?m)^## (\d\S*)`} {
		text, err := os.ReadFile("../../" + file)
		if err != nil {
			t.Fatal(err)
		}
		if first := regexp.MustCompile(pattern).FindSubmatch(text); first == nil || string(first[1]) != Number {
			t.Errorf("%s says %q, but this is version %s", file, first, Number)
		}
	}
}
