package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

func goCommand(t *testing.T, env string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = rig.Root(), append(os.Environ(), env)
	var problems strings.Builder
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &problems)
	}
	return string(output)
}

func TestImportDirections(t *testing.T) {
	const (
		powers   = `internal/(browser|machine|agent)`
		surfaces = `internal/(ui|cli|service)`
	)
	rules := []struct {
		why, packages, except, banned string
	}{
		{why: "the gate knows no door, power or owner surface", packages: `internal/(gate|audit|store|wire)`, banned: `bridge/(internal/(door|chat)|` + powers + `|` + surfaces + `)`},
		{why: "a door reaches a power only through the gate", packages: `internal/(door|chat)`, except: `internal/chat/manager`, banned: `bridge/(` + powers + `|` + surfaces + `)`},
		{why: "chat knows no other owner surface", packages: `internal/chat`, banned: `bridge/` + surfaces},
		{why: "a power does not know who calls it", packages: powers, banned: `bridge/(internal/(door|chat)|` + surfaces + `)`},
		{why: "only the tray needs a display", packages: `.*`, except: `internal/ui|app/bridge-tray`, banned: `fyne\.io`},
		{why: "the native host only relays", packages: `nativehost`, banned: `bridge/(internal/(gate|door|chat)|` + powers + `|` + surfaces + `)`},
		{why: "the harness is for tests", packages: `.*`, except: `internal/(e2e|bench)`, banned: `bridge/internal/e2e`},
	}
	listing := goCommand(t, "CGO_ENABLED=1", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	for _, rule := range rules {
		packages, except, banned := tree("bridge/("+rule.packages+")"), tree("bridge/("+rule.except+")"), tree(rule.banned)
		checked := 0
		for line := range strings.Lines(listing) {
			paths := strings.Fields(line)
			if !packages.MatchString(paths[0]) || except.MatchString(paths[0]) {
				continue
			}
			checked++
			for _, dependency := range paths[1:] {
				if banned.MatchString(dependency) {
					t.Errorf("%s depends on %s, but %s", paths[0], dependency, rule.why)
					break
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package falls under the rule that %s", rule.why)
		}
	}
}

// tree matches an import path and those below it.
func tree(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)(/|$)`) }

func TestCommandLineAndHostBuildWithoutCgo(t *testing.T) {
	goCommand(t, "CGO_ENABLED=0", "build", "./app/bridge", "./nativehost")
}
