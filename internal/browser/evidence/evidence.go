// Package evidence reads and checks the files in which benchmarks compare ways to work in a browser.
package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/unicode/norm"

	"bridge/internal/textfile"
)

// Version is the format's version.
const Version = 1

const largestFile = 16 << 20

// Every scenario needs a run by each of these.
var providers = []string{"attached_tab", "playwright_mcp", "browser_use", "computer_use"}

// File is an evidence file.
type File struct {
	SchemaVersion float64 `json:"schemaVersion"`
	Description   string  `json:"description"`
	Runs          []Run   `json:"runs"`
}

// Run is one provider's attempt at one scenario.
type Run struct {
	Scenario             string  `json:"scenario"`
	Provider             string  `json:"provider"`
	Success              bool    `json:"success"`
	LatencyMS            float64 `json:"latencyMs"`
	InputTokens          float64 `json:"inputTokens"`
	OutputTokens         float64 `json:"outputTokens"`
	DirectCostUSD        float64 `json:"directCostUsd"`
	Interventions        float64 `json:"interventions"`
	Approvals            float64 `json:"approvals"`
	DuplicateSideEffects float64 `json:"duplicateSideEffects"`
	EvidenceVerified     bool    `json:"evidenceVerified"`
}

// Read decodes a file, in which every field must be present: a figure that is left out is not zero.
func Read(stream io.Reader) (file File, err error) {
	content, err := io.ReadAll(io.LimitReader(textfile.NewReader(stream), largestFile+1))
	if err != nil {
		return file, err
	}
	if len(content) > largestFile {
		return file, errors.New("it is larger than 16 MiB")
	}
	var fields any
	if err := json.Unmarshal(content, &fields); err != nil {
		return file, fmt.Errorf("it is not JSON (%w)", err)
	}
	schema, err := jsonschema.For[File](nil)
	if err != nil {
		return file, err
	}
	schema.AdditionalProperties, schema.Properties["runs"].Items.AdditionalProperties = nil, nil
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return file, err
	}
	if err := resolved.Validate(fields); err != nil {
		return file, fmt.Errorf("it does not have the fields of an evidence file (%.300s)", strings.ReplaceAll(err.Error(), "validating ", ""))
	}
	return file, json.Unmarshal(content, &file)
}

// Faults returns all the reasons to reject the file.
func (f File) Faults() []string {
	if f.SchemaVersion != Version {
		return []string{fmt.Sprintf("schemaVersion is %v, and only %d is known", f.SchemaVersion, Version)}
	}
	if len(f.Runs) == 0 {
		return []string{"it has no runs"}
	}
	var faults, scenarios []string
	missing := map[string][]string{}
	for i, run := range f.Runs {
		for _, fault := range run.faults() {
			faults = append(faults, fmt.Sprintf("run %d %s", i+1, fault))
		}
		run.Scenario = norm.NFC.String(strings.TrimSpace(run.Scenario))
		if _, seen := missing[run.Scenario]; !seen {
			scenarios, missing[run.Scenario] = append(scenarios, run.Scenario), slices.Clone(providers)
		}
		missing[run.Scenario] = slices.DeleteFunc(missing[run.Scenario], func(provider string) bool { return provider == run.Provider })
	}
	for _, scenario := range scenarios {
		if absent := missing[scenario]; len(absent) > 0 {
			faults = append(faults, fmt.Sprintf("the matrix is incomplete: %.80q has no run by %s", scenario, strings.Join(absent, ", ")))
		}
	}
	return faults
}

func (r Run) faults() (faults []string) {
	if strings.TrimSpace(r.Scenario) == "" {
		faults = append(faults, "names no scenario")
	}
	if !slices.Contains(providers, r.Provider) {
		faults = append(faults, fmt.Sprintf("has the provider %.80q, not one of %s", r.Provider, strings.Join(providers, ", ")))
	}
	if min(r.LatencyMS, r.InputTokens, r.OutputTokens, r.DirectCostUSD, r.Interventions, r.Approvals, r.DuplicateSideEffects) < 0 {
		faults = append(faults, "has a negative figure")
	}
	if r.Success && !r.EvidenceVerified {
		faults = append(faults, "claims a success with no verified evidence")
	}
	return faults
}
