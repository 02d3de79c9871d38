package lease

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/driver/drivertest"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

const (
	shop  = "https://shop.test"
	login = "https://login.test"
)

// fixture is a table on a real gate and database, with a fake browser and a fake clock.
type fixture struct {
	*testing.T
	db      *store.DB
	gate    *gate.Gate
	table   *Table
	browser *drivertest.Browser
	caller  *gate.Caller
}

func run(t *testing.T, name string, test func(*fixture)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			f, home := &fixture{T: t, browser: drivertest.NewBrowser(t.Context(), driver.Attached)}, store.Home(t.TempDir())
			var err error
			f.db, err = store.Open(home)
			f.must(err)
			f.gate, err = gate.New(home, f.db, settings.NewFile(home), func() {})
			f.must(err)
			f.table = NewTable(f.gate, settings.NewFile(home), metrics.NewCounter(f.db), func() {})
			f.caller = f.gate.Admit(gate.Identity{Name: "Agent"})
			t.Cleanup(func() {
				time.Sleep(time.Minute)
				f.must(f.db.Close())
			})
			test(f)
		})
	})
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
	synctest.Wait()
}

func (f *fixture) grant(rights Rights) (*drivertest.Tab, *Tab) {
	f.Helper()
	page := f.browser.Open(shop)
	tab, err := f.table.Grant(page.Info(), f.caller, rights, []string{shop})
	f.must(err)
	return page, tab
}

func (f *fixture) popup(opener *drivertest.Tab, origin string) (*drivertest.Tab, *Tab) {
	page := opener.Popup(origin)
	synctest.Wait()
	return page, f.table.On(f.browser, page.Info().ID)
}

func (f *fixture) try(tab *Tab, command Command) error {
	change, err := tab.Plan(command)
	if err != nil {
		return err
	}
	return change.Run(f.Context())
}

func (f *fixture) do(tab *Tab, command Command) {
	f.Helper()
	f.must(f.try(tab, command))
}

func (f *fixture) use(token string) Capability {
	f.Helper()
	held, err := f.table.Use(f.caller, token)
	f.must(err)
	return held
}

func (f *fixture) refused(token string, want error, phrases ...string) {
	f.Helper()
	_, err := f.table.Use(f.caller, token)
	if !errors.Is(err, want) {
		f.Fatalf("using the lease gave %v; want %v", err, want)
	}
	f.contains(err, phrases...)
}

func (f *fixture) contains(value any, phrases ...string) {
	f.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(value), phrase) {
			f.Fatalf("%q is missing from: %v", phrase, value)
		}
	}
}

func (f *fixture) wantTabs(want ...*Tab) {
	f.Helper()
	synctest.Wait()
	if got := f.table.Tabs(); !slices.Equal(got, want) {
		f.Fatalf("the table has %d tabs; want %d, or others", len(got), len(want))
	}
}

func equal[T comparable](f *fixture, what string, got, want T) {
	f.Helper()
	if got != want {
		f.Fatalf("%s is %v; want %v", what, got, want)
	}
}

func isHeld(page *drivertest.Tab) bool {
	synctest.Wait()
	_, held := page.Policy()
	return held
}

// readable reports whether the driver would let a call through.
func (f *fixture) readable(page *drivertest.Tab) bool {
	synctest.Wait()
	page.Answer("read", nil)
	return page.Call(f.Context(), "read", nil, nil) == nil
}
