//go:build real

package routes

import (
	"testing"

	"bridge/internal/e2e/firefox"
	"bridge/internal/e2e/rig"
)

func init() {
	drivers = append(drivers, driver{name: "Firefox", route: "attached", start: withFirefox})
}

func withFirefox(t *testing.T) *rig.Rig {
	r := withoutBrowser(t)
	firefox.Start(t, r.Sandbox)
	r.Owner.AwaitBrowser(t)
	return r
}

func TestFirefoxSaysWhatItCannotDo(t *testing.T) {
	v := newVisit(t, withFirefox(t), "attached")
	v.open(t, "/shop", "interact", "logs")
	rig.Contains(t, v.allowed(t, "browser_click", v.control(t, "button", "Show more")), "Shown false", "Firefox", "semantic DOM action")
	for _, tool := range []string{"browser_screenshot", "browser_logs"} {
		reply := v.agent.Call(t, tool, nil)
		if reply.Refused(t, "Firefox does not let Bridge"); reply.Image != nil {
			t.Errorf("%s sent a picture", tool)
		}
	}
	rig.Contains(t, v.Bridge(t, "doctor").Stdout, "registered with Firefox", "connected from Firefox")
}
