package extension

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"

	"bridge/internal/version"
)

const (
	manifestFile = "manifest.json"
	shimFile     = "shim.ts"
)

// Variant is the extension as one browser needs it. The zero value is for Chromium's family.
type Variant struct {
	Browser string
	// Overlay holds manifest.json, whose keys replace those of Chromium's (null removes one),
	// and shim.ts, whose export "chrome" replaces that global in every script.
	Overlay fs.FS
}

// Firefox returns the variant for Firefox.
func Firefox() Variant {
	overlay, _ := fs.Sub(files, "firefox")
	return Variant{Browser: "Firefox", Overlay: overlay}
}

// adapt turns Chromium's files into the variant's, and gives the manifest its version.
func (v Variant) adapt(output map[string][]byte) (err error) {
	layers := [][]byte{output[manifestFile]}
	if v.Overlay != nil {
		changes, err := fs.ReadFile(v.Overlay, manifestFile)
		if err != nil {
			return err
		}
		layers = append(layers, changes)
		// Only the mirror uses these.
		for _, name := range []string{"offscreen.html", "offscreen.js", "encoder.js"} {
			delete(output, name)
		}
	}
	manifest := map[string]any{"version": version.Number}
	for _, layer := range layers {
		if err := json.Unmarshal(layer, &manifest); err != nil {
			return fmt.Errorf("%s's %s: %w", v.Browser, manifestFile, err)
		}
	}
	maps.DeleteFunc(manifest, func(_ string, value any) bool { return value == nil })
	output[manifestFile], err = json.MarshalIndent(manifest, "", "  ")
	return err
}
