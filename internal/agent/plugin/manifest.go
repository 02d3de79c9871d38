// Package plugin holds the harnesses that speak Bridge's own events: programs and HTTP services
// that a harness.json describes, and the built-in "http".
package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"bridge/internal/agent"
	"bridge/internal/textfile"
)

// FileName is what a manifest is called.
const FileName = "harness.json"

const maxManifest = 1 << 20

// Load reads a manifest, or the one in a folder. An error names the first faulty field.
func Load(path string) (agent.Harness, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	manifest, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if manifest.Kind == agent.HTTP {
		return service{manifest}, nil
	}
	entry := filepath.FromSlash(strings.ReplaceAll(manifest.Entry, `\`, "/"))
	if !filepath.IsAbs(entry) {
		entry, err = filepath.Abs(filepath.Join(filepath.Dir(path), entry))
	}
	return native{manifest, entry}, err
}

func read(path string) (manifest agent.Manifest, err error) {
	file, err := os.Open(path)
	if err != nil {
		return manifest, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxManifest+1))
	if err != nil {
		return manifest, err
	}
	if len(data) > maxManifest {
		return manifest, errors.New("a manifest may be at most 1 MiB")
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return manifest, fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(string(data[:syntax.Offset]), "\n"), err)
		}
		return manifest, errors.New("a manifest must be one JSON object")
	}
	err = fill(&manifest, members)
	return manifest, err
}

// field is one member of a manifest, with what it must be.
type field struct {
	name, wanted string
	into         any
	// valid is nil if any value of the right type will do, or none.
	valid func() bool
}

func fill(m *agent.Manifest, members map[string]json.RawMessage) error {
	var capabilities map[string]json.RawMessage
	err := decodeFields("", members,
		field{"id", "1 to 64 letters, digits, dots, dashes or underscores", &m.ID, func() bool { return regexp.MustCompile(`^\w[\w.-]{0,63}$`).MatchString(m.ID) }},
		field{"name", "text", &m.Name, func() bool { m.Name = agent.OneLine(m.Name); return m.Name != "" }},
		field{"version", fmt.Sprintf(`text such as "1.0.0", with a major version of at most %d`, agent.ContractVersion), &m.Version, func() bool { return supported(m.Version) }},
		field{"kind", `"native" or "http"`, &m.Kind, func() bool { return m.Kind == agent.Native || m.Kind == agent.HTTP }},
		field{"entry", "the path of a program", &m.Entry, func() bool { return m.Kind != agent.Native || strings.TrimSpace(m.Entry) != "" }},
		field{"url", "an http or https address", &m.URL, func() bool { return m.Kind != agent.HTTP || isAddress(m.URL) }},
		field{"capabilities", "an object", &capabilities, func() bool { return capabilities != nil }},
		field{"config", `a JSON Schema with an object for each property, and no "$ref"`, &m.Config, func() bool { return isPlain(m.Config) }},
		field{"metadata", "an object whose values are text", &m.Metadata, nil},
	)
	if err != nil {
		return err
	}
	can := &m.Capabilities
	flag := func(name string, into *bool) field {
		return field{name, "true or false", into, func() bool { return string(capabilities[name]) == strconv.FormatBool(*into) }}
	}
	return decodeFields("capabilities.", capabilities, flag("streaming", &can.Streaming), flag("resume", &can.Resume),
		flag("approvals", &can.Approvals), flag("nativeMcp", &can.NativeMCP), flag("reportsCost", &can.ReportsCost),
		field{"models", "a list of names", &can.Models, nil})
}

func decodeFields(prefix string, members map[string]json.RawMessage, fields ...field) error {
	for _, f := range fields {
		raw, present := members[f.name]
		if present && json.Unmarshal(raw, f.into) != nil || f.valid != nil && !f.valid() {
			if !present {
				return fmt.Errorf("the field %q is missing; it must be %s", prefix+f.name, f.wanted)
			}
			return fmt.Errorf("the field %q must be %s", prefix+f.name, f.wanted)
		}
	}
	return nil
}

// isPlain keeps out references, since the validator follows a circular one until the stack overflows.
func isPlain(schema *jsonschema.Schema) bool {
	if schema == nil {
		return true
	}
	text, err := json.Marshal(schema)
	return err == nil && !slices.Contains(slices.Collect(maps.Values(schema.Properties)), nil) && !regexp.MustCompile(`"\$(ref|dynamicRef)":`).Match(text)
}

func supported(version string) bool {
	major, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	number, err := strconv.Atoi(major)
	return err == nil && number <= agent.ContractVersion
}
