package plugin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"bridge/internal/agent"
)

// A manifest that loads is safe to use: its id is a plain word, and its settings can be checked and sent.
func FuzzManifest(f *testing.F) {
	for _, property := range []string{`{"type":"integer","default":2,"minimum":1}`, `{"type":"number"}`, `null`, `{"$ref":"#"}`, `{"allOf":[null]}`} {
		f.Add(`{"id":"mine","name":"My\u001b agent","version":"1.0.0","kind":"native","entry":"run.js","capabilities":{"streaming":true,`+
			`"resume":false,"approvals":true,"nativeMcp":false,"reportsCost":false},"config":{"properties":{"a":`+property+`}}}`, "NaN")
	}
	f.Fuzz(func(t *testing.T, content, setting string) {
		path := filepath.Join(t.TempDir(), FileName)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		harness, err := Load(path)
		if err != nil {
			return
		}
		manifest := harness.Manifest()
		if !filepath.IsLocal(manifest.ID) || manifest.Name == "" || strings.ContainsFunc(manifest.ID+manifest.Name, unicode.IsControl) {
			t.Fatalf("loaded %q, named %q", manifest.ID, manifest.Name)
		}
		for _, given := range []agent.Config{nil, {"a": setting}} {
			config, _ := manifest.Declared().Complete(given)
			if _, err := json.Marshal(config); err != nil {
				t.Fatalf("the settings %v cannot be sent: %v", config, err)
			}
		}
	})
}
