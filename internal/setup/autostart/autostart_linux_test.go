package autostart

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/store"
)

func TestSystemdAcceptsTheUnit(t *testing.T) {
	for _, folder := range []string{"plain", "two words, 100%h é", `O'Neil "$HOME" \n`} {
		dir := t.TempDir()
		entry := awkward(filepath.Join(dir, folder))
		entry.Tray = folder == "plain"
		unit := filepath.Join(dir, unitName)
		if store.WriteFile(entry.Program, nil) != nil || os.Chmod(entry.Program, 0o700) != nil || store.WriteFile(unit, []byte(systemdUnit(entry))) != nil {
			t.Fatal("cannot write into ", dir)
		}
		verify := exec.Command("systemd-analyze", "--user", "verify", unit)
		verify.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir}
		// Much that is wrong with a unit gets only a warning.
		if output, err := verify.CombinedOutput(); err != nil || strings.Contains(string(output), unitName) || store.Home(marked(systemdUnit(entry), homeMark)) != entry.Home {
			t.Errorf("%v\n%s\n%s", err, output, systemdUnit(entry))
		}
	}
}

func TestAnEntryThatIsNotOursIsLeftAlone(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	home := store.Home(t.TempDir())
	m, _ := systemd()
	for definition, refusal := range map[string]string{
		"[Service]": "did not write", systemdUnit(Entry{Home: "/elsewhere"}): "--state-dir /elsewhere", systemdUnit(Entry{Home: home}): "",
	} {
		if err := store.WriteFile(m.file, []byte(definition)); err != nil {
			t.Fatal(err)
		}
		checked, disabled := Check(home), Disable(t.Context(), home)
		_, missing := os.Stat(m.file)
		if ours := refusal == ""; ours != (checked == nil) || ours != (missing != nil) || disabled != nil || !ours && !strings.Contains(checked.Error(), refusal) {
			t.Errorf("check: %v; disable: %v; file: %v, for:\n%s", checked, disabled, missing, definition)
		}
	}
}
