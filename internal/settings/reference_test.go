package settings_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"bridge/internal/agent/harnesses"
	"bridge/internal/chat/channels"
	"bridge/internal/settings"
	"bridge/internal/store"
)

var update = flag.Bool("update", false, "write docs/settings.md again")

const (
	referencePath = "../../docs/settings.md"
	regenerate    = "go test ./internal/settings -run Reference -update"
)

func TestReferencePageIsCurrent(t *testing.T) {
	want := reference(t)
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referencePath); strings.ReplaceAll(string(got), "\r", "") != want {
		t.Errorf("docs/settings.md is stale (%v); run %q", err, regenerate)
	}
}

func reference(t *testing.T) string {
	registry, err := harnesses.Load(store.Home(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile("testdata/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	var file, chats, agents strings.Builder
	file.WriteString("| Key | Default | Meaning |\n|---|---|---|\n")
	for _, f := range settings.FileSection.Fields {
		fmt.Fprintf(&file, "| `%s` | %s | %s |\n", f.Key, defaultOf(f, "`%#v`"), meaning(f))
	}
	for _, section := range channels.Sections() {
		chats.WriteString(table(section))
	}
	for _, harness := range registry {
		agents.WriteString(table(harness.Manifest().Section()))
	}
	return strings.NewReplacer("\r", "", "{command}", regenerate, "{file}\n", file.String(), "\n{channels}\n", chats.String(), "\n{agents}\n", agents.String()).Replace(string(text))
}

func table(section settings.Section) string {
	var rows strings.Builder
	fmt.Fprintf(&rows, "\n### %s\n\n| Key | Default | Meaning | Variable |\n|---|---|---|---|\n", section.Name)
	for _, f := range section.Fields {
		fmt.Fprintf(&rows, "| `%s` | %s | %s. %s | `%s` |\n", f.Key, defaultOf(f, "`%v`"), f.Label(), meaning(f), cmp.Or(f.Variable, section.Variable(f.Key)))
	}
	return strings.ReplaceAll(rows.String(), "  |", " |")
}

func defaultOf(f settings.Field, format string) string {
	switch f.Default.(type) {
	case string, bool, int, float64:
		if f.Default != "" && f.Default != 0 {
			return fmt.Sprintf(format, f.Default)
		}
	}
	return "none"
}

func meaning(f settings.Field) string {
	sentences := []string{f.Description, f.Help}
	if len(f.Choices) > 0 {
		sentences = append(sentences, "One of `"+strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Choices), "[]"), " ", "`, `")+"`.")
	}
	if f.Secret {
		sentences = append(sentences, "It is a secret.")
	}
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}
