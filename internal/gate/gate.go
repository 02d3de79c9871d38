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
	viewers        atomic.Int32
	pauseListeners []func()
	// tickets holds the outcome of each recent slow call.
	tickets sync.Map

	mu       sync.Mutex
	paused   bool
	resumed  timing.Signal
	admitted int
	callers  []*Caller
	// work is by the id of a holder or of a grant.
	work       map[string]timing.Renewable
	grants     []Grant
	inbox      []*waiting
	denials    []Denial
	verdicts   []verdict
	untilPause timing.Renewable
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
		actions: map[string]Action{}, work: map[string]timing.Renewable{},
	}
	g.untilPause.Renew(context.Background(), nil)
	g.Register(Declare(CollectAction, "", Reads, g.planCollect))
	if err := g.loadGrants(); err != nil {
		return nil, fmt.Errorf("read the grants: %w", err)
	}
	return g, g.loadPause()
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
	o, result, err := g.call(ctx, caller, action, input)
	if o.work != nil && hasContent(result, err) {
		if withheld := g.awaitDelivery(ctx, o); withheld != nil {
			return Result{}, withheld
		}
	}
	return result, forCaller(err)
}

// Submit is Call for a request that Bridge itself has frozen, and that no door offers. name is for the record.
// Its result is Bridge's own, so a pause neither interrupts it nor withholds that.
func (g *Gate) Submit(ctx context.Context, caller *Caller, name string, request *Request) (Result, error) {
	request.OutlastsPause = true
	frozen := func(context.Context, *Caller, json.RawMessage) (*Request, error) { return request, nil }
	_, result, err := g.call(ctx, caller, Action{Name: name, outlastsCaller: request.OutlastsCaller, plan: frozen}, nil)
	return result, forCaller(err)
}

func (g *Gate) call(ctx context.Context, caller *Caller, action Action, input json.RawMessage) (outcome, Result, error) {
	entry := &audit.Entry{Caller: caller.ID, CallerName: caller.Name, Action: action.Name, Outcome: audit.Refused}
	o := outcome{caller: caller, entry: entry}
	result, err := g.decideAndRun(ctx, action, input, &o)
	if failure := g.finish(entry, err); failure != nil && entry.ID == 0 {
		return o, Result{}, failure
	}
	if entry.Outcome == audit.Failed || entry.Outcome == audit.Unknown {
		err = Mark(err, ErrFailed)
	}
	return o, result, err
}

// decideAndRun leaves the call's entry at the stage that it reached.
func (g *Gate) decideAndRun(ctx context.Context, action Action, input json.RawMessage, o *outcome) (Result, error) {
	caller, entry := o.caller, o.entry
	untilPause, err := g.UntilPause()
	if err != nil {
		return Result{}, err
	}
	var access context.Context
	if !action.outlastsCaller {
		if access, err = g.Access(caller); err != nil {
			return Result{}, err
		}
	}
	if _, err := g.settings.Load(); err != nil {
		return Result{}, err
	}
	deciding, stopDeciding := timing.Within(ctx, access, untilPause)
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
	if err := g.commit(caller, request, &consent, entry, access, untilPause, request.Scope, ctx); err != nil {
		return Result{}, err
	}
	if o.work, o.scope = consent.Work, request.Scope; request.OutlastsPause {
		untilPause = nil
	}
	running, stopRunning := timing.Within(ctx, consent.Work, untilPause, request.Scope)
	defer stopRunning()
	return request.Run(running, consent)
}

// commit records that a request runs and completes its consent, unless a context that it needs has ended.
func (g *Gate) commit(caller *Caller, request *Request, consent *Consent, entry *audit.Entry, needs ...context.Context) error {
	if err := firstEnding(needs...); err != nil {
		return err
	}
	stage := entry.Outcome
	if err := g.advance(entry, audit.Running); err != nil {
		return err
	}
	var offered *GrantSpec
	if consent.Offer != "" {
		offered = findOffer(request.Ask.Offers, consent.Offer).Grant
	}
	// The write can wait for seconds. Under the lock, no Stop can fall between the second look and a new grant.
	g.mu.Lock()
	err := firstEnding(needs...)
	if err == nil && offered != nil {
		defer g.changed()
		consent.Grant, err = g.addGrant(caller, *offered)
	}
	if err == nil {
		consent.Work, err = g.workUnder(caller, consent.Grant)
	}
	g.mu.Unlock()
	if err != nil {
		entry.Outcome = stage
	}
	return err
}

// firstEnding looks at the contexts themselves, since Within passes an ending on from another goroutine.
func firstEnding(contexts ...context.Context) error {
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
	covering := func() *Grant { return g.covering(caller, question) }
	if grant := covering(); grant != nil {
		entry.Consent = Answer{grant: grant}.verdict()
		return Consent{Grant: grant}, nil
	}
	answer, err := g.consult(ctx, caller.CallerInfo, caller.holder(), question, entry, covering)
	if err != nil {
		return Consent{}, err
	}
	if question.Recheck != nil {
		if err := question.Recheck(ctx); err != nil {
			return Consent{}, fmt.Errorf("%w: %w", ErrVoid, err)
		}
	}
	return Consent{Asked: answer.grant == nil, Offer: answer.Offer, Values: answer.Values, Grant: answer.grant}, nil
}

// consult records that a request waits, asks the owner, and notes who answered where.
// A denial is remembered under holder, unless that is empty.
func (g *Gate) consult(ctx context.Context, asker CallerInfo, holder string, question *Question, entry *audit.Entry, covering func() *Grant) (Answer, error) {
	prompt, err := newPrompt(ctx, asker, question, entry)
	if err != nil {
		return Answer{}, err
	}
	var key requestKey
	if holder != "" && !question.AsksAgain {
		key = keyOf(holder, entry.Target, prompt)
	}
	g.mu.Lock()
	earlier, denied := g.earlierDenial(key)
	g.mu.Unlock()
	if denied {
		entry.Consent = earlier.verdict() + earlier.recordedReason()
		return earlier, earlier.refusal()
	}
	if question.Picture != nil && g.viewers.Load() > 0 {
		prompt.Picture = question.Picture(ctx)
	}
	if err := g.advance(entry, audit.Waiting); err != nil {
		return Answer{}, err
	}
	ctx, stop := timing.Within(ctx, question.Until)
	defer stop()
	answer, err := g.ask(ctx, question.DeniedWhile, prompt, key, covering)
	if err == nil || errors.Is(err, ErrDenied) {
		entry.Consent = answer.verdict() + answer.recordedReason()
	}
	if offer := findOffer(prompt.Offers, answer.Offer); offer != nil && err == nil {
		entry.Consent += " (" + offer.Label + ")"
	}
	return answer, err
}

// newPrompt is what the owner is shown of a question, but for the picture.
func newPrompt(ctx context.Context, asker CallerInfo, question *Question, entry *audit.Entry) (Prompt, error) {
	prompt := Prompt{Caller: asker.ID, CallerName: asker.Name, Action: entry.Action, Summary: entry.Summary}
	var described []Detail
	if question.Describe != nil {
		var err error
		if described, err = question.Describe(ctx); err != nil {
			return Prompt{}, err
		}
	}
	prompt.Warning, prompt.Site, prompt.Levels = Legible(question.Warning), Legible(question.Site), question.Levels
	for _, detail := range slices.Concat(question.Details, described) {
		prompt.Details = append(prompt.Details, detail.legible())
	}
	if asker.Note != "" {
		prompt.Details = append(prompt.Details, Detail{Label: "About this caller", Value: asker.Note})
	}
	for _, offer := range question.Offers {
		prompt.Offers = append(prompt.Offers, Offer{ID: offer.ID, Label: Legible(offer.Label), Minor: offer.Minor})
	}
	for _, field := range question.Fields {
		prompt.Fields = append(prompt.Fields, legibleField(field))
	}
	return prompt, nil
}
