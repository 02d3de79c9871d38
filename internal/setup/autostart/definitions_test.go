package autostart

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"
	"testing"

	"bridge/internal/store"
)

func awkward(dir string) Entry {
	return Entry{Home: "/Users/R&D <é> -- 100%/state", Program: dir + "/bridge", Path: `/a "b":/c&d`}
}

func TestLaunchAgentKeepsPathsWhole(t *testing.T) {
	entry := awkward("/Users/O'Neil & <Co>")
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Path      string   `xml:"dict>dict>string"`
	}
	agent := launchAgent(entry)
	err := xml.Unmarshal([]byte(agent), &plist)
	if want := []string{entry.Program, "serve", "--state-dir", string(entry.Home)}; err != nil || !slices.Equal(plist.Arguments, want) || plist.Path != entry.Path || store.Home(marked(agent, homeMark)) != entry.Home {
		t.Fatalf("%v, %+v in:\n%s", err, plist, agent)
	}
}

func TestScheduledTaskKeepsPathsWhole(t *testing.T) {
	entry := Entry{Home: `D:\R&D -- é\`, Program: `D:\R&D -- é\bin\bridge-tray.exe`, Tray: true}
	var task struct {
		Command   string `xml:"Actions>Exec>Command"`
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	definition := scheduledTask(entry, "S-1-5-21-1")
	decoder := xml.NewDecoder(strings.NewReader(definition))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	err := decoder.Decode(&task)
	if err != nil || task.Command != `"`+entry.Program+`"` || task.Arguments != `"--at-sign-in" "--state-dir" "D:\R&D -- é\\"` || store.Home(marked(definition, homeMark)) != entry.Home {
		t.Fatalf("%v, %+v in:\n%s", err, task, definition)
	}
}
