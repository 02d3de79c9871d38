package doctor

import (
	"strings"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/owner"
	"bridge/internal/store"
	"bridge/internal/version"
)

func TestAPartThatAnUpdateLeftBehindIsNamed(t *testing.T) {
	home := store.Home(t.TempDir())
	state := &owner.State{Version: version.Number, Browsers: []lease.Browser{{Name: "Chromium"}}}
	if service, extension := checkService(state, nil), checkExtension(home, state); !service.OK || !extension.OK {
		t.Fatalf("current parts were faulted: %+v, %+v", service, extension)
	}
	state.Version, state.Browsers = "0.0.9", append(state.Browsers, lease.Browser{Name: "Brave", Outdated: true})
	if found := checkService(state, nil); found.OK || !strings.Contains(found.Detail, "0.0.9") || !strings.Contains(found.Fix, "start it again") {
		t.Errorf("an older service gave %+v", found)
	}
	if found := checkExtension(home, state); found.OK || !strings.Contains(found.Detail, "Brave is outdated") || !strings.Contains(found.Fix, "Reload") {
		t.Errorf("an older extension gave %+v", found)
	}
}
