// Package gate decides, asks, remembers and records. Every call from every door passes it.
// It knows no door, power or window: powers declare actions, and owner surfaces answer prompts.
package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"bridge/internal/audit"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
)

// Gate is one state folder's consent.
type Gate struct {
	home     store.Home
	db       *store.DB
	settings *settings.File
	record   *audit.Log
	actions  map[string]Action
	changed  func()
	// viewers counts the surfaces that show prompts' pictures.
	viewers atomic.Int32

	mu         sync.Mutex
	paused     bool
	admitted   int
	callers    []*Caller
	work       map[string]*term
	grants     []Grant
	inbox      []*waiting
	verdicts   []verdict
	confirming term
	unwritable error
	// unwritten are finished entries that wait for the record to be writable.
	unwritten []audit.Entry
}

// New opens the gate of a service that is starting. changed is called, with no lock held,
// after anything that an owner surface shows has changed; it must not block.
func New(home store.Home, db *store.DB, settings *settings.File, changed func()) (*Gate, error) {
	record, err := audit.Open(db)
	if err != nil {
		return nil, err
	}
	g := &Gate{
		home: home, db: db, settings: settings, record: record, changed: changed,
		actions: map[string]Action{}, work: map[string]*term{},
	}
	g.confirming.renew(nil)
	g.loadPause()
	if err := g.loadGrants(); err != nil {
		return nil, fmt.Errorf("read the grants: %w", err)
	}
	return g, nil
}

// Register adds actions. It must be called before any door opens.
func (g *Gate) Register(actions ...Action) {
	for _, action := range actions {
		g.actions[action.Name] = action
	}
}

// Call runs an action for a caller: pause, then scope, then standing grants, then the owner.
// The record is written before the action runs and completed after. Ending ctx withdraws the call.
func (g *Gate) Call(ctx context.Context, caller *Caller, name string, input json.RawMessage) (Result, error) {
	action, known := g.actions[name]
	if !known {
		return Result{}, fmt.Errorf("there is no action %.60q; list the tools to see what there is", name)
	}
	if action.Public {
		request, err := action.plan(ctx, caller, input)
		if err != nil {
			return Result{}, forCaller(err)
		}
		return request.Run(ctx, Consent{})
	}
	return g.call(ctx, caller, action, input)
}

// Submit is Call for a request that Bridge itself has frozen, and that no door offers. name is for the record.
func (g *Gate) Submit(ctx context.Context, caller *Caller, name string, request *Request) (Result, error) {
	frozen := func(context.Context, *Caller, json.RawMessage) (*Request, error) { return request, nil }
	return g.call(ctx, caller, Action{Name: name, plan: frozen}, nil)
}

func (g *Gate) call(ctx context.Context, caller *Caller, action Action, input json.RawMessage) (Result, error) {
	entry := &audit.Entry{Caller: caller.ID, CallerName: caller.Name, Action: action.Name, Outcome: audit.Refused}
	result, err := g.pass(ctx, caller, action, input, entry)
	if failure := g.finish(entry, err); failure != nil && entry.ID == 0 {
		return Result{}, failure
	}
	if entry.Outcome == audit.Failed || entry.Outcome == audit.Unknown {
		err = Mark(err, ErrFailed)
	}
	return result, forCaller(err)
}

// pass leaves entry at the stage that it reached.
func (g *Gate) pass(ctx context.Context, caller *Caller, action Action, input json.RawMessage, entry *audit.Entry) (Result, error) {
	access, err := g.Access(caller)
	if err != nil {
		return Result{}, err
	}
	if _, err := g.settings.Load(); err != nil {
		return Result{}, err
	}
	deciding, stopDeciding := timing.Within(ctx, access)
	defer stopDeciding()
	request, err := action.plan(deciding, caller, input)
	if err != nil {
		return Result{}, err
	}
	entry.Summary, entry.Target = Legible(request.Summary), Legible(request.Target)
	deciding, leaveScope := timing.Within(deciding, request.Scope)
	defer leaveScope()
	consent, err := g.decide(deciding, caller, request, entry)
	if err != nil {
		return Result{}, err
	}
	// Earlier work may have ended meanwhile, with a grant of the client's other connection. If this fails, so does commit.
	work, _ := g.Work(caller)
	if err := g.commit(caller, request, consent, entry, access, request.Scope, ctx); err != nil {
		return Result{}, err
	}
	running, stopRunning := timing.Within(ctx, work, request.Scope)
	defer stopRunning()
	return request.Run(running, consent)
}

// commit records that a request runs and makes the grant that the owner chose, unless one of the terms has ended.
func (g *Gate) commit(caller *Caller, request *Request, consent Consent, entry *audit.Entry, terms ...context.Context) error {
	if err := firstEnding(terms); err != nil {
		return err
	}
	stage := entry.Outcome
	if err := g.advance(entry, audit.Running); err != nil {
		return err
	}
	// A write can wait for seconds, in which the owner may have paused.
	err := firstEnding(terms)
	if err == nil && consent.Asked {
		if offer := findOffer(request.Ask.Offers, consent.Offer); offer != nil && offer.Terms != nil {
			err = g.Grant(caller, *offer.Terms)
		}
	}
	if err != nil {
		entry.Outcome = stage
	}
	return err
}

// firstEnding looks at the contexts themselves, since Within passes an ending on from another goroutine.
func firstEnding(contexts []context.Context) error {
	for _, ctx := range contexts {
		if ctx != nil && ctx.Err() != nil {
			return causeOf(ctx)
		}
	}
	return nil
}

func (g *Gate) decide(ctx context.Context, caller *Caller, request *Request, entry *audit.Entry) (Consent, error) {
	question := request.Ask
	if question == nil {
		return Consent{}, nil
	}
	if grant := g.covering(caller, question); grant != nil {
		entry.Consent = fmt.Sprintf("covered by grant %s (%s)", grant.ID, grant.Label)
		return Consent{Grant: grant}, nil
	}
	answer, err := g.consult(ctx, caller.CallerInfo, question, entry)
	if err != nil {
		return Consent{}, err
	}
	if question.Recheck != nil {
		if err := question.Recheck(ctx); err != nil {
			return Consent{}, fmt.Errorf("%w: %w", ErrVoid, err)
		}
	}
	return Consent{Asked: true, Offer: answer.Offer, Values: answer.Values}, nil
}

// consult records that a request waits, asks the owner, and notes who answered where.
func (g *Gate) consult(ctx context.Context, asker CallerInfo, question *Question, entry *audit.Entry) (Answer, error) {
	prompt := Prompt{Caller: asker.ID, CallerName: asker.Name, Action: entry.Action, Summary: entry.Summary}
	var exhibited []Detail
	if question.Exhibit != nil {
		var err error
		if exhibited, err = question.Exhibit(ctx); err != nil {
			return Answer{}, err
		}
	}
	if question.Picture != nil && g.viewers.Load() > 0 {
		prompt.Picture = question.Picture(ctx)
	}
	prompt.Warning = Legible(question.Warning)
	for _, detail := range slices.Concat(question.Details, exhibited) {
		prompt.Details = append(prompt.Details, detail.legible())
	}
	if asker.Note != "" {
		prompt.Details = append(prompt.Details, Detail{Label: "About this caller", Value: asker.Note})
	}
	for _, offer := range question.Offers {
		prompt.Offers = append(prompt.Offers, Offer{ID: offer.ID, Label: Legible(offer.Label)})
	}
	for _, field := range question.Fields {
		prompt.Fields = append(prompt.Fields, legibleField(field))
	}
	if err := g.advance(entry, audit.Waiting); err != nil {
		return Answer{}, err
	}
	ctx, stop := timing.Within(ctx, question.Until)
	defer stop()
	answer, err := g.ask(ctx, prompt)
	switch {
	case err == nil:
		entry.Consent = "allowed by " + answer.source()
		if offer := findOffer(prompt.Offers, answer.Offer); offer != nil {
			entry.Consent += " (" + offer.Label + ")"
		}
	case errors.Is(err, ErrDenied):
		entry.Consent = "denied by " + answer.source()
	}
	return answer, err
}
