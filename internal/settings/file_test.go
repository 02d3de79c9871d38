package settings

import (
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
	} {
		got, err := settingsFrom(t, content).Load()
		if err != nil || got.ApprovalTimeout != 2*time.Minute || got.Theme != "dark" || got.LeaseDuration != 30*time.Minute {
			t.Errorf("%q gave %+v, %v", content, got, err)
		}
	}
}

func TestFaultySettingsNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		`lease_duration = "8h"`:     `lease_duration is "8h"`,
		`approval_timeout = "soon"`: `approval_timeout is "soon"`,
		"\n[grants]\nall = true":    `line 2: there is no setting "grants"`,
		`keep_activity = "1d"`:      `keep_activity is "1d"`,
		`keep_activity = "0d"`:      `keep_activity is "0d"`,
		`keep_activity = "12m"`:     `keep_activity is "12m"`,
		`theme = dark`:              "line 1",
	} {
		if _, err := settingsFrom(t, content).Load(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", content, err, want)
		}
	}
}

func TestActivityIsKeptForeverUnlessTheFileSaysOtherwise(t *testing.T) {
	for content, want := range map[string]int{
		"": Forever, `keep_activity = "Forever"`: Forever, `keep_activity = "90d"`: 90, `keep_activity = " 30 Days"`: 30,
	} {
		if got, err := settingsFrom(t, content).Load(); err != nil || got.ActivityDays != want {
			t.Errorf("%q gave %d days, %v", content, got.ActivityDays, err)
		}
	}
}

func TestSavingKeepsWhatThePersonWrote(t *testing.T) {
	file := settingsFrom(t, "# mine\nTheme = 'dark' # at night\napproval_timeout = \"90s\"")
	settings, _ := file.Load()
	settings.Theme, settings.Notifications = "light", false
	if err := file.Save(settings); err != nil {
		t.Fatal(err)
	}
	const want = "# mine\nTheme = \"light\" # at night\napproval_timeout = \"90s\"\nnotifications = false\n"
	content, _ := os.ReadFile(file.Path())
	if loaded, err := file.Load(); string(content) != want || err != nil || loaded.Theme != "light" {
		t.Fatalf("the file holds %q, which loads as %+v, %v", content, loaded, err)
	}
}
