package dashboard

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"bridge/internal/agent"
	"bridge/internal/settings"
)

// A form that is sent back as it was drawn changes nothing, and one that is edited changes only to what was typed.
func FuzzControls(f *testing.F) {
	f.Add([]byte(`{"type":"string","default":"a"}`), "b\r\nc", "d")
	f.Add([]byte(`{"type":"integer","enum":[1,2]}`), "3", "2")
	f.Add([]byte(`{"type":"string","format":"password"}`), "", "")
	f.Fuzz(func(t *testing.T, property []byte, saved, typed string) {
		var schema jsonschema.Schema
		if json.Unmarshal(property, &schema) != nil {
			return
		}
		for _, field := range fieldsOf(agent.Manifest{Config: &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"a": &schema}}}.Declared()) {
			drawn := newControl(field, settings.Resolved{Saved: settings.Values{"a": saved}})
			if drawn.Widget == "switch" {
				return
			}
			send := func(value string) (any, bool) {
				c := drawn
				return c.read(url.Values{"was.a": {drawn.Was}, "value.a": {value}})
			}
			if change, changed := send(drawn.Value); changed || field.Secret && drawn.Value != "" {
				t.Fatalf("drawn as %q, it changes to %v", drawn.Value, change)
			}
			if change, changed := send(typed); changed && text(change) != text(strings.TrimSpace(typed)) {
				t.Fatalf("typing %q changes it to %v", typed, change)
			}
		}
	})
}
