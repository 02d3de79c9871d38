package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/chromium"
	"bridge/internal/demo/sample"
	"bridge/internal/e2e/rig"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	browser, err := chromium.Find()
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, browser, input string
		code                 int
		want                 []string
	}{
		{name: "with nobody to ask", browser: browser, want: []string{
			"no display", "no terminal", "server received: 1", `"Train to the design workshop", "42.50", "Travel"`,
		}},
		{name: "answered no", browser: browser, input: "n\n", want: []string{"the owner denied", "server received: 0"}},
		{name: "with no browser", browser: "/no/such/browser", code: 1, want: []string{chromium.Variable}},
	} {
		t.Run(test.name, func(t *testing.T) {
			box := rig.NewSandbox(t)
			cmd := box.Command(rig.Program(t, rig.Bridge), "demo")
			cmd.Env, cmd.Stdin = append(cmd.Env, chromium.Variable+"="+test.browser), strings.NewReader(test.input)
			output := rig.Run(t, cmd)
			printed := output.Stdout + output.Stderr
			if output.Code != test.code || strings.Contains(printed, sample.Password) {
				t.Errorf("the demo showed the password, or exited with %d:\n%s", output.Code, printed)
			}
			for _, phrase := range test.want {
				if !strings.Contains(printed, phrase) {
					t.Errorf("the demo does not say %q:\n%s", phrase, printed)
				}
			}
			if _, err := os.Stat(string(box.Home)); err == nil {
				t.Error("the demo made the person's own state folder")
			}
			if left, _ := filepath.Glob(filepath.Join(box.Dir, "bridge-demo-*")); len(left) > 0 {
				t.Errorf("the demo left %v", left)
			}
		})
	}
}
