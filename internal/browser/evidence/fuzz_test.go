package evidence

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"testing"
)

// A file that is read says the same when it is written out again, and passes only with a whole matrix.
func FuzzRead(f *testing.F) {
	f.Add(sample())
	f.Add([]byte("\ufeff" + `{"schemaVersion":1,"description":"","runs":null}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Read(bytes.NewReader(content))
		if err != nil {
			return
		}
		written, _ := json.Marshal(file)
		if again, err := Read(bytes.NewReader(written)); err != nil || !reflect.DeepEqual(again, file) {
			t.Fatalf("%+v reads back as %+v, %v", file, again, err)
		}
		unproven := slices.ContainsFunc(file.Runs, func(run Run) bool { return run.Success && !run.EvidenceVerified })
		if len(file.Faults()) == 0 && (unproven || len(file.Runs) < len(providers)) {
			t.Fatalf("%+v passes", file)
		}
	})
}
