package settings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestVariableNames(t *testing.T) {
	for _, c := range [][3]string{
		{"claude-code", "maxTurns", "CLAUDE_CODE__MAX_TURNS"}, {"s3x", "baseURL", "S3X__BASE_URL"},
		{"myTool", "oauth2Token", "MYTOOL__OAUTH2_TOKEN"}, {"a.b", "api_key-id", "A_B__API_KEY_ID"},
	} {
		if got := (Section{ID: c[0]}).Variable(c[1]); got != "AGENT_BRIDGE_"+c[2] {
			t.Errorf("%s of %s is pinned by %s", c[1], c[0], got)
		}
	}
}

func TestAPlugInsSchemaKeepsItsRules(t *testing.T) {
	var schema jsonschema.Schema
	if err := schema.UnmarshalJSON([]byte(`{"required": ["team"], "properties": {
		"team": {"type": "string", "pattern": "^[a-z]+$"}, "pace": {"type": "number", "default": 0.5},
		"pin": {"type": "string", "format": "password", "maxLength": 4}}}`)); err != nil {
		t.Fatal(err)
	}
	section := Section{ID: "scout", Name: "Scout", Fields: Fields(&schema)}
	for want, given := range map[string]Values{
		"map[other:1 pace:0.5 team:red] <nil>": {"team": "red", "other": 1, "pace": " "},
		"set AGENT_BRIDGE_SCOUT__TEAM":         {},
		`"team" of Scout is wrong`:             {"team": "Red"},
		`"pin" of Scout does not have`:         {"team": "red", "pin": "hush-hush"},
	} {
		if got := fmt.Sprint(section.Complete(given)); !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%v gave %s; want %s", given, got, want)
		}
	}
}
