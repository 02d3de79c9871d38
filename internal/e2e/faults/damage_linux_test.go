package faults

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

const pageSize = 4096

var damaged = []string{"bridge.db is damaged", "move that file"}

// spoil overwrites the page that first holds a text.
func spoil(t *testing.T, content, text string) string {
	contains(t, content, text)
	start := strings.Index(content, text) / pageSize * pageSize
	return content[:start] + strings.Repeat("\xff", pageSize) + content[start+pageSize:]
}

func TestADamagedDatabase(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.withDatabase(func(db *store.DB) (err error) {
		for i := 0; i < 60 && err == nil; i++ {
			err = audit.Append(db, &audit.Entry{Summary: fmt.Sprintf("Old entry %d of many %300s", i, "."), Outcome: audit.Done})
		}
		return err
	})
	c.start()
	c.grant("kept", "always")
	c.service.Stop(t)
	path := c.Home.DatabasePath()
	backup := read(path)

	for name, content := range map[string]string{
		"header": "Not a database!!" + backup[16:], "truncated": backup[:len(backup)/2], "the grants' page": spoil(t, backup, "Write files in"),
	} {
		t.Log(name)
		rig.WriteFile(t, path, content)
		c.refusesToStart(damaged...)
		c.refusesToWrite("kept", "not running")
		if name != "the grants' page" && read(path) != content {
			t.Fatal("the damaged file was changed")
		}
		contains(t, c.Bridge(t, "doctor").Stderr, damaged...)
		contains(t, c.Bridge(t, "stop").OK(t), "will start paused")
	}

	// A backup brings all back. Damage among old entries stops nothing, since new ones can be written.
	rig.WriteFile(t, path, spoil(t, backup, "Old entry 30 of many"))
	c.start()
	c.resume()
	granted := c.newPath("kept")
	c.askToWrite(granted).Wait(t).OK(t)
	contains(t, c.Bridge(t, "logs", "-n", "1").OK(t), granted)
	contains(t, c.Bridge(t, "logs").Stderr, damaged...)
	contains(t, c.Bridge(t, "doctor").Stderr, damaged...)
	c.service.Stop(t)
	rig.WriteFile(t, path, backup)
	c.start()
	c.recorded(audit.Done, "Old entry 30 of many")
	c.recorded(audit.Unknown, "The record has lost its latest entries")
	c.writesUnasked("kept")
}

func TestADamagedLog(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.start()
	early, revoked := c.allow("early", ""), c.grant("revoked", "always")
	c.service.Stop(t)
	c.start()
	c.Bridge(t, "revoke", revoked).OK(t)
	c.allow("late", "")
	c.service.Kill()
	path, logPath := c.Home.DatabasePath(), c.Home.DatabasePath()+"-wal"
	database, log := read(path), read(logPath)

	// SQLite would delete a log whose database is empty.
	rig.WriteFile(t, path, "")
	if c.refusesToStart(damaged...); read(logPath) != log {
		t.Fatal("the log was changed")
	}

	rig.WriteFile(t, path, database)
	rig.WriteFile(t, logPath, log[:100]+"damage"+log[106:])
	c.start()
	contains(t, c.service.Log.String(), "The record has lost its latest entries (2)")
	c.recorded(audit.Unknown, "The record has lost its latest entries (2)")
	c.recorded(audit.Done, early)
	c.asksAgain("revoked")
}

func TestStopReachesAJobWhenTheDatabaseIsDestroyed(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	w, path := c.startJob(), c.Home.DatabasePath()
	for _, file := range []string{path, path + "-wal"} {
		rig.WriteFile(t, file, strings.Repeat("\xff", len(read(file))))
	}
	contains(t, c.Bridge(t, "stop").Stderr, "holds, but is not in the record")
	awaitGone(t, c.Sandbox, w.id)

	// This is what the message says to do.
	c.refusesToStart(damaged...)
	must(t, os.Rename(path, c.newPath("")))
	_ = os.Rename(path+"-wal", c.newPath(""))
	c.key = ""
	c.start()
	c.resume()
	c.allow("afresh", "")
}

func TestDamagedSettings(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.start()
	c.grant("kept", "always")
	w, path := c.startJob(), c.Home.SettingsPath()
	const nonsense = "theme = \"dark\"\napproval_timeout = \"2\x00\x00\xff"
	advice := []string{"settings.toml: line 2", "correct the file or delete it"}
	rig.WriteFile(t, path, nonsense)
	c.refusesToWrite("kept", advice...)
	c.recorded(audit.Refused, advice[0])
	contains(t, c.Bridge(t, "status").OK(t), advice...)
	c.Bridge(t, "stop").OK(t)
	awaitGone(t, c.Sandbox, w.id)

	c.service.Kill()
	c.start()
	rig.Eventually(t, "the service to name the fault", func() bool { return strings.Contains(c.service.Log.String(), advice[0]) })
	c.resume()
	if c.refusesToWrite("kept", advice...); read(path) != nonsense {
		t.Fatal("the damaged file was changed")
	}
	rig.WriteFile(t, path, `theme = "dark"`)
	c.writesUnasked("kept")
}
