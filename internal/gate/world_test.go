package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/audit"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// Two connections of one client, another client, and two callers with no key. Names prove nothing, so they repeat.
var identities = []Identity{
	{Name: "agent", Door: "1", Client: "client-1"}, {Name: "agent", Door: "2"}, {Name: "agent", Door: "3", Client: "client-1"},
	{Name: "agent", Door: "4", Client: "client-2"}, {Name: "agent", Door: "5"},
}

// probe steers a real call, and notes what became of it.
type probe struct {
	cancel            context.CancelFunc
	rechecked, worked chan struct{}
	prompt            string
	runs              atomic.Int32
	// unrecorded says that the call ran before the record said so.
	unrecorded, returned atomic.Bool
}

// world is a real gate beside its model.
type world struct {
	model
	t     *testing.T
	home  store.Home
	db    *store.DB
	gate  *Gate
	fault error
}

// newWorld empties a database that is open already, since opening one takes longer than a script.
func newWorld(t *testing.T, db *store.DB) *world {
	w := &world{t: t, home: store.Home(t.TempDir()), db: db, model: model{leases: map[*Caller]*modelLease{}, targets: map[string]int{}}}
	w.exec("DELETE FROM audit; DELETE FROM grants; UPDATE audit_settled SET id = 0")
	db.SetLastEntry(0)
	w.boot()
	return w
}

func (w *world) must(err error) {
	if w.fault == nil {
		w.fault = err
	}
}

func (w *world) fail(format string, args ...any) { w.must(fmt.Errorf(format, args...)) }

func (w *world) exec(statements string) {
	if _, err := w.db.Exec(statements); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) setUnwritable(unwritable bool) {
	w.unwritable = unwritable
	for _, write := range []string{"INSERT", "UPDATE"} {
		if w.exec("DROP TRIGGER IF EXISTS no_" + write); unwritable {
			w.exec(fmt.Sprintf("CREATE TEMP TRIGGER no_%[1]s BEFORE %[1]s ON audit BEGIN SELECT RAISE(ABORT, 'disk full'); END", write))
		}
	}
}

// crash ends every call, and lets none of them write a last word.
func (w *world) crash() {
	w.setUnwritable(true)
	for _, caller := range w.callers {
		w.dismissed(caller)
	}
	for _, c := range w.calls {
		if c.cancel(); c.stage == rechecking {
			close(c.rechecked)
		}
		c.stage = over
	}
	synctest.Wait()
	w.setUnwritable(false)
}

type callKey struct{}

func (w *world) boot() {
	var err error
	if w.gate, err = New(w.home, w.db, settings.NewFile(w.home), func() {}); err != nil {
		w.t.Fatal(err)
	}
	w.gate.Register(Declare("touch", "", Changes, func(ctx context.Context, _ *Caller, in touchInput) (*Request, error) {
		return w.request(ctx.Value(callKey{}).(*modelCall), in.Folder), nil
	}))
	w.callers, w.denied = nil, map[modelRequest]modelDenial{}
	for _, identity := range identities {
		w.callers = append(w.callers, w.gate.Admit(identity))
	}
}

func (w *world) request(c *modelCall, folder string) *Request {
	offer := func(id string, spec GrantSpec) Offer {
		spec.Kind, spec.Scope, spec.Label = id, folder, strconv.Itoa(c.number)
		return Offer{ID: id, Grant: &spec}
	}
	request := &Request{Summary: "Touch " + folder, OutlastsPause: c.OutlastsPause, Ask: &Question{
		Offers:    []Offer{offer("hour", GrantSpec{For: time.Hour}), offer("always", GrantSpec{})},
		CoveredBy: func(grant Grant) bool { return grant.Scope == folder },
		// It ignores its context, as a careless power might.
		Recheck: func(context.Context) error {
			if c.SlowRecheck {
				<-c.rechecked
			}
			if w.targets[folder] != c.target {
				return errors.New("it changed")
			}
			return nil
		},
	}}
	if c.Leased {
		request.Scope = w.leases[c.caller].ctx
		request.Ask.Offers = append(request.Ask.Offers, offer("lease", GrantSpec{While: request.Scope}))
	}
	request.Run = func(ctx context.Context, _ Consent) (Result, error) {
		c.runs.Add(1)
		c.unrecorded.Store(w.db.QueryRow("SELECT 1 FROM audit WHERE caller_name = ? AND outcome = 'running' AND consent != ''", strconv.Itoa(c.number)).Scan(new(int)) != nil)
		if c.LongWork {
			select {
			case <-c.worked:
			case <-ctx.Done():
			}
		}
		return Result{}, ctx.Err()
	}
	return request
}

func (w *world) call(caller *Caller, folder string, how style) {
	if access, err := w.gate.Access(caller); err == nil && how.Leased && w.leases[caller] == nil {
		held := &modelLease{}
		held.ctx, held.end = context.WithCancel(access)
		w.leases[caller] = held
	}
	c := &modelCall{style: how, number: len(w.calls), caller: caller, folder: folder, target: w.targets[folder], made: time.Now()}
	ctx := OnWaiting(context.WithValue(w.t.Context(), callKey{}, c), func(prompt Prompt) { c.prompt = prompt.ID })
	ctx, c.cancel = context.WithCancel(ctx)
	c.rechecked, c.worked = make(chan struct{}), make(chan struct{})
	// Calls that are the same must look the same, so the record tells them apart by the name alone.
	name := caller.Name
	caller.Name = strconv.Itoa(c.number)
	go func(gate *Gate) {
		input, _ := json.Marshal(touchInput{folder})
		_, _ = gate.Call(ctx, caller, "touch", input)
		c.returned.Store(true)
	}(w.gate)
	synctest.Wait()
	caller.Name = name
	w.called(c)
}

func (w *world) compare() {
	var granted, wantGranted []string
	for _, grant := range w.gate.Grants() {
		granted = append(granted, describe(grant))
	}
	for _, grant := range w.grants {
		wantGranted = append(wantGranted, grant.String())
	}
	slices.Sort(granted)
	if slices.Sort(wantGranted); !slices.Equal(granted, wantGranted) || w.gate.Paused() != w.paused {
		w.fail("the grants are %q and pause is %t; want %q and %t", granted, w.gate.Paused(), wantGranted, w.paused)
	}

	var record string
	w.must(w.db.QueryRow("SELECT json_group_object(caller_name, outcome) FROM audit").Scan(&record))
	var outcomes map[string]audit.Outcome
	w.must(json.Unmarshal([]byte(record), &outcomes))
	prompts := w.gate.Prompts()
	for _, c := range w.calls {
		outcome := outcomes[strconv.Itoa(c.number)]
		shown := slices.ContainsFunc(prompts, func(prompt Prompt) bool { return prompt.ID == c.prompt })
		switch runs := c.runs.Load(); {
		case runs > 1 || (runs == 1) != c.entitled:
			w.fail("call %d ran %d times; entitled to run: %t", c.number, runs, c.entitled)
		case c.unrecorded.Load() || c.entitled != slices.Contains([]audit.Outcome{audit.Running, audit.Done, audit.Failed, audit.Unknown}, outcome):
			w.fail("call %d ran %d times, and is on record as %q; ran before it was recorded: %t", c.number, runs, outcome, c.unrecorded.Load())
		case shown != (c.stage == prompting) || c.returned.Load() != (c.stage == over):
			w.fail("call %d should be at stage %d; its prompt shows: %t; it has returned: %t", c.number, c.stage, shown, c.returned.Load())
		}
	}
}
