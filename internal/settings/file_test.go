package settings

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"bridge/internal/store"
)

func settingsFrom(t *testing.T, content string) *File {
	t.Helper()
	file := NewFile(store.Home(t.TempDir()))
	if err := os.WriteFile(file.Path(), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	const clean = "approval_timeout = \"2m\"\ntheme = \"dark\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, content := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), utf16, strings.ToUpper(clean), strings.Replace(clean, "2m", "2 m", 1),
		"# caf\xe9\n" + clean,
	} {
		got, err := settingsFrom(t, content).Load()
		if err != nil || got.ApprovalTimeout != 2*time.Minute || got.Theme != "dark" || got.LeaseDuration != 30*time.Minute {
			t.Errorf("%q gave %+v, %v", content, got, err)
		}
	}
}

func TestFaultySettingsNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		`lease_duration = "8h"`:                          `lease_duration is "8h"`,
		`approval_timeout = "soon"`:                      `approval_timeout is "soon"`,
		"\n[grants]\nall = true":                         `line 2: there is no setting "grants"`,
		`keep_activity = "1d"`:                           `keep_activity is "1d"`,
		`keep_activity = "0d"`:                           `keep_activity is "0d"`,
		`keep_activity = "12m"`:                          `keep_activity is "12m"`,
		"[remote_browser]\nurl = 'https://caf\xe9.test'": "not UTF-8",
		"\ntheme = \x00\n":                               "line 2",
		`theme = dark`:                                   "line 1",
	} {
		if _, err := settingsFrom(t, content).Load(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", content, err, want)
		}
	}
}

func TestActivityIsKeptForeverUnlessTheFileSaysOtherwise(t *testing.T) {
	for content, want := range map[string]Days{
		"": Forever, `keep_activity = "Forever"`: Forever, `keep_activity = "90d"`: 90, `keep_activity = " 30 Days"`: 30,
	} {
		if got, err := settingsFrom(t, content).Load(); err != nil || got.ActivityDays != want {
			t.Errorf("%q gave %d days, %v", content, got.ActivityDays, err)
		}
	}
}

func TestSavingKeepsWhatThePersonWrote(t *testing.T) {
	file := settingsFrom(t, "# caf\xe9\nTheme = 'dark' # at night\napproval_timeout = \"90s\"")
	if err := errors.Join(file.Set("theme", "light"), file.Set("notifications", false), file.Set("keep_awake", true)); err != nil {
		t.Fatal(err)
	}
	const want = "# caf\xe9\nTheme = \"light\" # at night\napproval_timeout = \"90s\"\nnotifications = false\n"
	content, _ := os.ReadFile(file.Path())
	if loaded, err := file.Load(); string(content) != want || err != nil || loaded.Theme != "light" {
		t.Fatalf("the file holds %q, which loads as %+v, %v", content, loaded, err)
	}
}

func TestSetWritesWhatAPersonWouldAndChecksIt(t *testing.T) {
	file := NewFile(store.Home(t.TempDir()))
	if err := errors.Join(file.Set("lease_duration", 10*time.Minute), file.Set("keep_activity", Days(30)), file.Set("approval_timeout", time.Hour)); err != nil {
		t.Fatal(err)
	}
	for key, value := range map[string]any{"lease_duration": time.Hour, "keep_activity": Days(1), "theme": "mauve", "grants": true} {
		if err := file.Set(key, value); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s = %v gave %v", key, value, err)
		}
	}
	if content, _ := os.ReadFile(file.Path()); string(content) != "lease_duration = \"10m\"\nkeep_activity = \"30d\"\napproval_timeout = \"1h0m\"\n" {
		t.Errorf("the file holds %q", content)
	}
}

func TestTheEnvironmentDoesNotReachTheFile(t *testing.T) {
	t.Setenv(FileSection.Variable("theme"), "dark")
	if got, err := settingsFrom(t, "").Load(); err != nil || got.Theme != "system" {
		t.Errorf("got %+v, %v", got, err)
	}
}
