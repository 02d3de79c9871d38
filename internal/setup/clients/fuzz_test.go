package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

func FuzzJSONSettings(f *testing.F) {
	f.Add("{\r\n\t\"servers\": {\"a\": {}, // of a\r\n\"bridge\": {\"x\": 1} /* b */,}, \"z\": [1e3]} // end", `C:\it's "here"`)
	f.Add("// only a comment", "<b>")
	f.Fuzz(func(t *testing.T, text, program string) {
		checkEdits(t, inJSON, text, program, func(text string, into *map[string]any) error {
			root, err := parseJSON(text)
			if err != nil {
				return err
			}
			root.Standardize()
			decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
			decoder.UseNumber()
			return decoder.Decode(into)
		})
	})
}

func FuzzTOMLSettings(f *testing.F) {
	f.Add("a = '''\n[servers.bridge]\n'''\r\n[servers.bridge]\nargs = [\n'x']\n[servers.bridge.env] # c\nA = 1\n[[z]]\nb = {c = 1}", `C:\it's "here"`)
	f.Add("servers.bridge.command = 'old'\nservers.a.b = 1\n", "a\nb")
	f.Fuzz(func(t *testing.T, text, program string) {
		checkEdits(t, inTOML, text, program, func(text string, into *map[string]any) error { return toml.Unmarshal([]byte(text), into) })
	})
}

// checkEdits sets Bridge's entry and removes it again. It must read back, and all else must stay.
func checkEdits(t *testing.T, f format, text, program string, decode func(string, *map[string]any) error) {
	if _, err := f.read(text); err != nil || !utf8.ValidString(text) || !utf8.ValidString(program) {
		return
	}
	others := func(text string) string {
		all := map[string]any{}
		if err := decode(text, &all); err != nil {
			t.Fatalf("%q does not parse: %v", text, err)
		}
		servers, _ := all["servers"].(map[string]any)
		if delete(servers, entryName); len(servers) == 0 {
			delete(all, "servers")
		}
		return fmt.Sprintf("%#v", all)
	}
	want := others(text)
	for _, e := range []entry{{"command": program, "env": entry{"A": program}}, nil} {
		var err error
		if text, err = f.edit(text, e); err != nil {
			return
		}
		if got, err := f.read(text); err != nil || !reflect.DeepEqual(got, e) || others(text) != want {
			t.Fatalf("setting %v gave %q, %v", e, text, err)
		}
	}
}
