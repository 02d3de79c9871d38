package evidence

import (
	"encoding/json"
	"strings"
	"testing"
)

// sample is a whole matrix of one scenario.
func sample() []byte {
	whole := File{SchemaVersion: Version}
	for _, provider := range providers {
		whole.Runs = append(whole.Runs, Run{Scenario: "café", Provider: provider, Success: true, EvidenceVerified: true, LatencyMS: 1.5})
	}
	content, _ := json.Marshal(whole)
	return content
}

func TestAFileAsOtherProgramsSaveIt(t *testing.T) {
	for _, c := range []struct {
		old, new string
		passes   bool
	}{
		{`"schemaVersion":1`, `"schemaVersion":1.0`, true}, {"café", "cafe\u0301", true}, {"café", "café ", true},
		{`"schemaVersion":1`, `"schemaVersion":1.5`, false}, {"café", "cafe", false},
	} {
		file, err := Read(strings.NewReader(strings.Replace(string(sample()), c.old, c.new, 1)))
		if err != nil || (len(file.Faults()) == 0) != c.passes {
			t.Errorf("with %q: %v, %q", c.new, err, file.Faults())
		}
	}
}
