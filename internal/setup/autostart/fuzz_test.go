package autostart

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"bridge/internal/store"
)

// Each system's own rules for quoting must give back the words that went in.
func FuzzDefinitions(f *testing.F) {
	f.Add(`/home/a b/"it's" $HOME %h\`, "/usr/bin:/a--b<&>")
	f.Add(`C:\Users\Zoë & co\`, "")
	f.Fuzz(func(t *testing.T, home, path string) {
		if home == "" || strings.ContainsFunc(home+" "+path, func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }) {
			return
		}
		e := Entry{Home: store.Home(home), Program: home + "/bridge", Path: path}
		want := append([]string{e.Program}, e.arguments()...)
		unit, agent, task := systemdUnit(e), launchAgent(e), scheduledTask(e, "user")
		for _, definition := range []string{unit, agent, task} {
			if store.Home(marked(definition, homeMark)) != e.Home {
				t.Fatalf("the folder reads back as %q", store.Home(marked(definition, homeMark)))
			}
		}

		_, command, _ := strings.Cut(unit, "\nExecStart=")
		command, _, _ = strings.Cut(command, "\n")
		if got := systemdWords(command); !slices.Equal(got[max(0, len(got)-len(want)):], want) {
			t.Errorf("systemd would run %q", got)
		}

		var read struct {
			Words     []string `xml:"dict>array>string"`
			Command   string   `xml:"Actions>Exec>Command"`
			Arguments string   `xml:"Actions>Exec>Arguments"`
		}
		if err := xml.Unmarshal([]byte(agent), &read); err != nil || !slices.Equal(read.Words, want) {
			t.Errorf("launchd would run %q, %v", read.Words, err)
		}
		err := xml.Unmarshal([]byte(strings.Replace(task, "UTF-16", "UTF-8", 1)), &read)
		// A Windows path holds no quote.
		if got := windowsWords(read.Command + " " + read.Arguments); err != nil || !strings.Contains(home, `"`) && !slices.Equal(got, want) {
			t.Errorf("Windows would run %q, %v", got, err)
		}
	})
}

var (
	systemdWord = regexp.MustCompile(`"((?:\\.|[^"\\])*)"`)
	// Backslashes escape only where a quote follows them.
	windowsWord = regexp.MustCompile(`"([^"]*?)((?:\\\\)*)"(?: |$)`)
)

// systemdWords turns what systemd would expand into a question mark.
func systemdWords(line string) (words []string) {
	plain := strings.NewReplacer(`\\`, `\`, `\"`, `"`, "%%", "%", "$$", "$", `\`, "?", "%", "?", "$", "?")
	for _, match := range systemdWord.FindAllStringSubmatch(line, -1) {
		words = append(words, plain.Replace(match[1]))
	}
	return words
}

func windowsWords(line string) (words []string) {
	for _, match := range windowsWord.FindAllStringSubmatch(line, -1) {
		if !strings.HasSuffix(match[1], `\`) {
			words = append(words, match[1]+match[2][:len(match[2])/2])
		}
	}
	return words
}
