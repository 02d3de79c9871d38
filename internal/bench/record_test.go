//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
	"bridge/internal/store"
)

const recordRows, recordDays = 1_000_000, 100

// searches are what a person might look for, with the number of entries that a page then shows.
var searches = []struct {
	name, words string
	shown       int
}{
	{"No words", "", 100},
	{"A word in no entry", "zeppelin", 0},
	{"A common word", "denied", 100},
	{"Two common words that never meet", "cursor denied", 0},
	{"A word in the oldest entry alone", "firstborn", 1},
	{"Two letters in no entry", "zq", 0},
}

// fillRecord writes a million entries of the kinds and lengths that agents leave.
func fillRecord(t *testing.T, db *store.DB) {
	random := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("invoice report cart order draft search profile review travel budget server client parser readme ledger photo")
	word := func() string { return words[random.IntN(len(words))] }
	tx, err := db.Begin()
	must(t, err)
	_, err = tx.Exec("DELETE FROM audit; DELETE FROM audit_index; UPDATE audit_indexed SET id = 0; UPDATE audit_settled SET id = 0")
	must(t, err)
	insert, err := tx.Prepare("INSERT INTO audit VALUES (?, ?, 'c1', ?, ?, ?, ?, ?, ?, ?, 40)")
	must(t, err)
	first := time.Now().AddDate(0, 0, -recordDays)
	for i := range recordRows {
		site, path := "https://"+word()+".example", fmt.Sprintf("/home/ana/work/%s/%s_%d.go", word(), word(), random.IntN(5000))
		row := [][]any{
			{"Claude Code", "browser_snapshot", site, "Read the page", "", "done", ""},
			{"Claude Code", "browser_click", site, fmt.Sprintf(`Click the button "Open %s %d"`, word(), random.IntN(1e5)), "covered by grant g4k2xmp (Routine clicks on " + site + ")", "done", ""},
			{"Cursor", "machine_read", path, "Read " + path, "covered by grant gq7a3bn (Read in /home/ana/work)", "done", ""},
			{"Cursor", "machine_run", "/home/ana/work", fmt.Sprintf("Run git show %07x", random.IntN(1<<28)), "allowed by the owner in Bridge's window", "done", ""},
			{"Codex", "machine_write", path, "Write " + path, "denied by the owner in Bridge's window", "denied", "the owner denied the request; ask them before you try again"},
		}[random.IntN(13)/3]
		if i == 0 {
			row[3] = "Read the firstborn page"
		}
		when := first.Add(time.Duration(i) * (recordDays * 24 * time.Hour / recordRows))
		_, err = insert.Exec(append([]any{i + 1, when.UnixMilli()}, row...)...)
		must(t, err)
	}
	_, err = tx.Exec("DELETE FROM audit_days; INSERT INTO audit_days (day, newest) SELECT time / 86400000, min(id) - 1 FROM audit GROUP BY 1 ORDER BY 2")
	must(t, err)
	must(t, tx.Commit())
	_, err = db.Exec("PRAGMA wal_checkpoint(truncate)")
	must(t, err)
}

// archive is a state folder whose record a benchmark fills.
type archive struct {
	*rig.Sandbox
	db *store.DB
}

func (a archive) number(t *testing.T, query string) (number int) {
	must(t, a.db.Reader.QueryRow(query).Scan(&number))
	return number
}

func (a archive) size(t *testing.T) string {
	return fmt.Sprint(a.number(t, "SELECT page_count * page_size / 1000000 FROM pragma_page_count, pragma_page_size"), " MB")
}

func (a archive) startTime(t *testing.T, runs int) string {
	return figure(medianOf(runs, func(int) float64 {
		var service *rig.Process
		defer func() { service.Stop(t) }()
		return timed(func() { service = a.Serve(t) })
	})) + " ms"
}

// callTimes times a call that does little but write its entry, and returns the median, the 99th percentile and the longest.
func (a archive) callTimes(t *testing.T) string {
	agent, times := a.StartAgent(t), make([]float64, 1000)
	defer agent.Close()
	for i := range times {
		time.Sleep(5 * time.Millisecond)
		times[i] = timed(func() { agent.Call(t, "browser_snapshot", nil).Refused(t, "browser_open") })
	}
	slices.Sort(times)
	return fmt.Sprintf("%.2f, %.1f and %.0f ms", median(times), times[len(times)*99/100], slices.Max(times))
}

// await returns how long it took until a query gave a true value.
func (a archive) await(t *testing.T, since time.Time, query string) string {
	for a.number(t, query) == 0 {
		if time.Sleep(time.Second); time.Since(since) > 40*time.Minute {
			t.Fatalf("gave up waiting for %s", query)
		}
	}
	return time.Since(since).Round(time.Second).String()
}

func (a archive) logsTime(t *testing.T, words string, shown int) string {
	return figure(medianOf(5, func(int) float64 {
		var output string
		took := timed(func() { output = a.Bridge(t, append([]string{"logs", "--json"}, strings.Fields(words)...)...).OK(t) })
		if got := strings.Count(output, `"summary"`); got != shown {
			t.Fatalf("%q found %d entries, want %d", words, got, shown)
		}
		return took
	}))
}

// Places in the window.
var browserLink, searchBox, list = image.Rect(60, 75, 100, 90), image.Rect(400, 95, 420, 105), image.Rect(240, 200, 640, 440)

// drawTime returns how long after a key the list of entries takes its final look.
func drawTime(t *testing.T, screen *desktop.Desktop, window *desktop.Window, keys ...string) float64 {
	const stillFor = 10 * time.Second
	before := window.Part(t, list)
	screen.Press(t, keys...)
	pressed := time.Now()
	shown, changed := before, pressed
	for ; time.Since(changed) < stillFor || bytes.Equal(shown.Pix, before.Pix); time.Sleep(2 * lookEvery) {
		if time.Since(pressed) > rig.Patience {
			t.Fatalf("the list did not change after %q", keys)
		}
		if now := window.Part(t, list); !bytes.Equal(now.Pix, shown.Pix) {
			shown, changed = now, time.Now()
		}
	}
	return changed.Sub(pressed).Seconds() * 1000
}

// activityTime opens Activity and types the words.
func activityTime(t *testing.T, screen *desktop.Desktop, window *desktop.Window, words string) string {
	window.Click(t, browserLink)
	window.AwaitButton(t, "Set up Bridge", desktop.Primary)
	took := drawTime(t, screen, window, "ctrl+3")
	if words != "" {
		window.Click(t, searchBox)
		keys := strings.Split(words, "")
		if i := slices.Index(keys, " "); i >= 0 {
			keys[i] = "space"
		}
		took = drawTime(t, screen, window, keys...)
	}
	return figure(took)
}

// TestRecord measures the real programs with a million entries in the record.
func TestRecord(t *testing.T) {
	a := archive{Sandbox: rig.NewSandbox(t)}
	var err error
	a.db, err = store.Open(a.Home)
	must(t, err)
	defer a.db.Close()
	costs := [][]string{{"Measure", "Result"}}
	note := func(measure, result string) {
		costs = append(costs, []string{measure, result})
		t.Log(measure+":", result)
	}
	note("Start, empty record", a.startTime(t, 5))
	service := a.Serve(t)
	note("Call, empty record", a.callTimes(t))
	service.Stop(t)

	fillRecord(t, a.db)
	note("Size without the index", a.size(t))
	note("First start, with nothing settled or indexed", a.startTime(t, 1))
	service, began := a.Serve(t), time.Now()
	note("Call while the index is built", a.callTimes(t))
	note("Building the index", a.await(t, began, fmt.Sprint("SELECT id >= ", recordRows, " FROM audit_indexed")))
	note("Size with the index", a.size(t))
	note("Call", a.callTimes(t))
	service.Stop(t)
	note("Start", a.startTime(t, 5))

	screen := desktop.Start(t, a.Sandbox)
	app := screen.StartApp(t)
	screen.Tray(app).Choose(t, "Open Bridge")
	window, times := screen.Window(t, desktop.MainWindow), [][]string{{"Search", "`bridge logs`, ms", "Activity, ms"}}
	for _, search := range searches {
		times = append(times, []string{search.name, a.logsTime(t, search.words, search.shown), activityTime(t, screen, window, search.words)})
		t.Log(times[len(times)-1])
	}
	printTable(times...)
	window.Close(t)
	slowSearch := rig.Start(t, a.Command("/bin/sh", "-c", `while "$0" logs zq; do :; done`, rig.Program(t, rig.Bridge)))
	note("Call during searches for two letters", a.callTimes(t))
	slowSearch.Stop(t)
	app.Stop(t)

	must(t, os.WriteFile(a.Home.SettingsPath(), []byte(`keep_activity = "78d"`), 0o600))
	a.Serve(t)
	began = time.Now()
	note("Call while entries are deleted", a.callTimes(t))
	note("Deleting the oldest fifth", a.await(t, began, fmt.Sprint("SELECT min(id) > ", recordRows/5, " FROM audit")))
	printTable(costs...)
}
