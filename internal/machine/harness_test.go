//go:build !windows

package machine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

type args map[string]any

// computer is a made-up home folder with a real gate and one caller.
type computer struct {
	*testing.T
	*Power
	db     *store.DB
	caller *gate.Caller
}

func newComputer(t *testing.T) *computer {
	t.Helper()
	user := fsguard.Resolve(t.TempDir())
	t.Setenv("HOME", user)
	home := store.Home(filepath.Join(user, "state"))
	c := &computer{T: t}
	var err error
	c.db, err = store.Open(home)
	c.must(err)
	t.Cleanup(func() { _ = c.db.Close() })
	g, err := gate.New(home, c.db, settings.NewFile(home), func() {})
	c.must(err)
	c.Power, err = New(g, home)
	c.must(err)
	g.Register(c.Actions()...)
	c.caller = g.Admit(gate.Identity{Name: "Tester"})
	t.Cleanup(func() { _ = g.Stop() })
	return c
}

func (c *computer) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *computer) path(name string) string { return filepath.Join(c.user, name) }

func (c *computer) put(name, content string) {
	c.Helper()
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	c.must(os.WriteFile(c.path(name), []byte(content), 0o644))
}

func (c *computer) link(name, target string) {
	c.Helper()
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	_ = os.Remove(c.path(name))
	c.must(os.Symlink(c.path(target), c.path(name)))
}

func (c *computer) wantFile(name, want string) {
	c.Helper()
	if got, err := os.ReadFile(c.path(name)); err != nil || string(got) != want {
		c.Fatalf("%s holds %.100q (%v), want %.100q", name, got, err, want)
	}
}

func (c *computer) wantNoFile(name string) {
	c.Helper()
	if _, err := os.Lstat(c.path(name)); err == nil {
		c.Fatalf("%s exists", name)
	}
}

func (c *computer) grant(spec gate.GrantSpec) { c.must(c.gate.Grant(c.caller, spec)) }

func (c *computer) grantFolder(name string) {
	c.grant(gate.GrantSpec{Kind: kindRead, Scope: c.path(name)})
	c.grant(gate.GrantSpec{Kind: kindWrite, Scope: c.path(name)})
}

type outcome struct {
	gate.Result
	err error
	// prompt is nil if the owner was not asked.
	prompt *gate.Prompt
}

// call makes a call. If the owner is asked, meanwhile runs, and then they answer.
func (c *computer) call(ctx context.Context, action string, input args, answer gate.Answer, meanwhile func()) (o outcome) {
	raw, _ := json.Marshal(input)
	o.Result, o.err = c.gate.Call(gate.OnWaiting(ctx, func(prompt gate.Prompt) {
		o.prompt = &prompt
		meanwhile()
		c.must(c.gate.Answer(prompt.ID, answer))
	}), c.caller, "machine_"+action, raw)
	return o
}

// try denies any prompt, this once.
func (c *computer) try(action string, input args) outcome {
	return c.call(c.Context(), action, input, gate.Answer{Once: true}, func() {})
}

// allow expects a prompt, and takes an offer, or none.
func (c *computer) allow(action string, input args, offer string) outcome {
	c.Helper()
	o := c.call(c.Context(), action, input, gate.Answer{Allow: true, Offer: offer}, func() {})
	if o.prompt == nil || o.err != nil {
		c.Fatalf("%s %.200v: asked %t, error %v; want a prompt and success", action, input, o.prompt != nil, o.err)
	}
	return o
}

func (c *computer) wantCovered(action string, input args) outcome {
	c.Helper()
	o := c.try(action, input)
	if o.prompt != nil || o.err != nil {
		c.Fatalf("%s %.200v: asked %t, error %v; want success with no prompt", action, input, o.prompt != nil, o.err)
	}
	return o
}

func (c *computer) wantAsked(action string, input args) gate.Prompt {
	c.Helper()
	o := c.try(action, input)
	if !errors.Is(o.err, gate.ErrDenied) {
		c.Fatalf("%s %.200v gave %.100q, %v; want a prompt", action, input, o.Text, o.err)
	}
	return *o.prompt
}

func (c *computer) wantVoid(action string, input args, meanwhile func()) {
	c.Helper()
	if o := c.call(c.Context(), action, input, gate.Answer{Allow: true}, meanwhile); !errors.Is(o.err, gate.ErrVoid) {
		c.Fatalf("%s %v gave %q, %v; want a void approval", action, input, o.Text, o.err)
	}
}

func (c *computer) record() string {
	entries, err := audit.Search(c.Context(), c.db, audit.Query{})
	c.must(err)
	text, _ := json.Marshal(entries)
	return string(text)
}

func detail(prompt *gate.Prompt, label string) string {
	for _, detail := range prompt.Details {
		if detail.Label == label {
			return detail.Value
		}
	}
	return ""
}

func offerIDs(prompt gate.Prompt) string {
	var ids []string
	for _, offer := range prompt.Offers {
		ids = append(ids, offer.ID)
	}
	return strings.Join(ids, " ")
}
