package settings

import (
	"strings"
	"testing"
)

func TestSavingKeepsTheTablesApart(t *testing.T) {
	file := settingsFrom(t, "\ufeff# Code\r\n[[site]]\r\nhost = ' HTTPS://GitHub.com/ '\r\nuse = 'gh'\r\n\r\n[remote_browser]\r\nurl = 'WSS://b.example.com'")
	if err := file.Set("theme", "dark"); err != nil {
		t.Fatal(err)
	}
	settings, err := file.Load()
	if err != nil || settings.Theme != "dark" || settings.Sites[0] != (Site{"github.com", "gh"}) || settings.RemoteBrowser.URL != "wss://b.example.com" {
		t.Fatalf("got %+v, %v", settings, err)
	}
}

func TestFaultyBrowsingSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[remote_browser]\nurl = 'http://b.example.com'":                          "https:// or wss://",
		"[remote_browser]\nurl = 'wss://b.example.com?apiKey=hush'":               "holds a credential",
		"[remote_browser]\nurl = 'wss://b.example.com'\nkey_variable = 'hush-12'": "not the key",
		"[remote_browser]\nurl = 'wss://b.example.com'\nkey_query = 'token'":      "give key_variable",
		"[[site]]\nhost = 'github.com/me'\nuse = 'gh'":                            "no path",
	} {
		if _, err := settingsFrom(t, text).Load(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
