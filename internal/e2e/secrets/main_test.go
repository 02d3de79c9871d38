// Package secrets_test checks, in a real browser, that no secret leaves a page as text or as pixels.
package secrets_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"bridge/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// rulesSite serves a page in which the rules for fields can be called one by one.
func rulesSite(t testing.TB) *rig.Site {
	t.Helper()
	bundle := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{
			Contents:   `export * from "./fields"; export * from "./watch";`,
			ResolveDir: filepath.Join(rig.Root(), "extension", "src", "redact"),
		},
		Bundle: true, GlobalName: "rules",
	})
	if len(bundle.Errors) > 0 {
		t.Fatal(bundle.Errors)
	}
	return rig.NewSite(t, rig.Pages{"/": "<script>" + string(bundle.OutputFiles[0].Contents) + "</script><body>"})
}

// script puts values into JavaScript as data.
func script(format string, values ...any) string {
	encoded := make([]any, len(values))
	for i, value := range values {
		encoded[i], _ = json.Marshal(value)
	}
	return fmt.Sprintf(format, encoded...)
}
