package settings

import (
	"strings"
	"testing"
)

func TestRouteSettings(t *testing.T) {
	got, err := settingsFrom(t, "Public_URL = ' HTTPS://Home.example/ '\r\nremote_port = 8078\r\ncloudflared = 'C:\\tools\\cf.exe'").Load()
	if want := (Route{`C:\tools\cf.exe`, "https://home.example", 8078}); err != nil || got.Route != want || !got.KeepAwake {
		t.Errorf("got %+v, %v", got, err)
	}
	for content, want := range map[string]string{
		`public_url = "http://home.example"`: "public_url must start with https://",
		`remote_port = 70000`:                "remote_port is 70000",
		`cloudflared = "C:\tools"`:           "single quotes",
		`remote_port = "8078"`:               "line 1: the value is of the wrong kind",
		`paired = true`:                      `there is no setting "paired"`,
	} {
		if _, err := settingsFrom(t, content).Load(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", content, err, want)
		}
	}
}
