package internal_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The groups of packages. A name stands for the packages below it too.
const (
	basics   = `clip|form|lazy|mask|platform|textfile|timing|version|wire`
	core     = `gate|audit|store|settings`
	shared   = `fsguard|sandbox|undo`
	powers   = `browser|machine|agent`
	doors    = `door|chat`
	surfaces = `ui|cli|dashboard`
	hosts    = `app|cli|demo`
	tests    = `e2e|bench`
	above    = `owner|service|remote|` + surfaces
)

var rules = []struct {
	why, packages, except, banned string
	// direct limits the rule to what a package imports itself.
	direct bool
}{
	{why: "the basics know nothing of Bridge's parts", packages: basics, banned: join(core, shared, powers, doors, above)},
	{why: "the gate knows no door, power or owner surface", packages: core, banned: join(shared, powers, doors, above)},
	{why: "what the powers share knows none of them", packages: shared, banned: join(powers, doors, above)},
	{why: "a power does not know who calls it", packages: powers, banned: join(doors, above)},
	{why: "the browser knows no other power", packages: `browser`, banned: `machine|agent`},
	{why: "the machine knows no other power", packages: `machine`, banned: `browser|agent`},
	{why: "a door reaches a power only through the gate, and has no way to the owner API", packages: doors, except: `chat/manager`, banned: join(powers, above)},
	{why: "chat knows no window or command", packages: `chat`, banned: `service|ui|cli`},
	{why: "chat reaches the dashboard only through the owner API", packages: `chat`, banned: `dashboard`, direct: true},
	{why: "one list names the chat channels", packages: `.*`, except: join(`chat/channels`, tests), banned: `chat/(telegram|whatsapp)`, direct: true},
	{why: "remote access is handed its door and reaches no power", packages: `remote`, banned: join(powers, doors, `owner|service`, surfaces)},
	{why: "the owner API knows no door, window or command", packages: `owner`, banned: `door|chat/manager|service|ui|cli`},
	{why: "only a program that hosts the service knows it", packages: `.*`, except: join(hosts, tests), banned: `service`},
	{why: "the service has no window or command", packages: `service`, banned: `ui|cli`},
	{why: "windows act through the owner API", packages: `ui`, banned: `door|machine|cli|agent/runs|browser/(act|link|scratch)`, direct: true},
	{why: "commands steer the browser and the machine through the owner API", packages: `cli`, banned: `machine|browser/(act|link|scratch)`, direct: true},
	{why: "only the tray needs a display", packages: `.*`, except: `ui|app/bridge-tray`, banned: `fyne\.io`},
	{why: "the native host only relays", packages: `nativehost`, banned: join(`gate`, powers, doors, above)},
	{why: "fakes are for tests", packages: `.*`, except: tests, banned: `browser/driver/drivertest|chat/chattest`},
	{why: "the rig is for tests", packages: `.*`, except: tests, banned: `e2e`},
}

func join(groups ...string) string { return strings.Join(groups, "|") }

// tree matches the named packages and those below them.
func tree(names string) *regexp.Regexp {
	return regexp.MustCompile(`^(bridge/(internal/)?(` + names + `))(/|$)`)
}

func TestImportDirections(t *testing.T) {
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}};{{join .Imports " "}};{{join .Deps " "}}`, "./...")
	cmd.Dir, cmd.Env, cmd.Stderr = "..", append(os.Environ(), "CGO_ENABLED=1"), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	// With this, a rule names Fyne as it names Bridge's own packages.
	listing := strings.ReplaceAll(string(output), "fyne.io/", "bridge/fyne.io/")
	for _, rule := range rules {
		packages, except, banned := tree(rule.packages), tree(rule.except), tree(rule.banned)
		checked := 0
		for line := range strings.Lines(listing) {
			columns := strings.Split(line, ";")
			if !packages.MatchString(columns[0]) || except.MatchString(columns[0]) {
				continue
			}
			checked++
			used := strings.Fields(columns[2])
			if rule.direct {
				used = strings.Fields(columns[1])
			}
			if i := slices.IndexFunc(used, banned.MatchString); i >= 0 {
				t.Errorf("%s depends on %s, but %s", columns[0], used[i], rule.why)
			}
		}
		if checked == 0 {
			t.Errorf("no package falls under the rule that %s", rule.why)
		}
	}
}
