package gate

import (
	"errors"
	"time"

	"bridge/internal/audit"
)

const (
	rewriteEvery = 500 * time.Millisecond
	// Past this many, refusals are not kept: a caller could fill the memory with those.
	mostUnwritten = 1000
)

// advance stores an entry's next stage. If that fails the entry stays where it was, and so must the action.
func (g *Gate) advance(entry *audit.Entry, stage audit.Outcome) error {
	before := entry.Outcome
	entry.Outcome = stage
	err := g.write(entry)
	if err != nil {
		entry.Outcome = before
	}
	return err
}

// finish closes an entry with the outcome that follows from its stage and its error.
func (g *Gate) finish(entry *audit.Entry, err error) error {
	switch {
	case err == nil:
		entry.Outcome = audit.Done
	case entry.Outcome == audit.Waiting:
		entry.Outcome = audit.Denied
	case entry.Outcome == audit.Running && errors.Is(err, ErrUnknown):
		entry.Outcome = audit.Unknown
	case entry.Outcome == audit.Running:
		entry.Outcome = audit.Failed
	}
	if err != nil {
		entry.Reason = Legible(err.Error())
	}
	return g.keep(entry)
}

// keep stores a finished entry, now or as soon as it can.
func (g *Gate) keep(entry *audit.Entry) error {
	defer g.changed()
	failure := g.write(entry)
	if failure != nil {
		g.postpone(*entry)
	}
	return failure
}

// postpone keeps a finished entry until the record can be written again.
func (g *Gate) postpone(entry audit.Entry) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if entry.Outcome == audit.Refused && len(g.unwritten) >= mostUnwritten {
		return
	}
	if g.unwritten = append(g.unwritten, entry); len(g.unwritten) == 1 {
		time.AfterFunc(rewriteEvery, g.catchUp)
	}
}

func (g *Gate) catchUp() {
	for more := true; more; {
		g.mu.Lock()
		entry := g.unwritten[0]
		g.mu.Unlock()
		if g.record.Write(&entry) != nil {
			if !g.db.Closed() {
				time.AfterFunc(rewriteEvery, g.catchUp)
			}
			return
		}
		g.mu.Lock()
		g.unwritten, g.unwritable = g.unwritten[1:], nil
		more = len(g.unwritten) > 0
		g.mu.Unlock()
	}
	g.changed()
}

// Interrupted returns the targets of an action that were being acted on when the service before this one died.
func (g *Gate) Interrupted(action string) (targets []string) {
	for _, entry := range g.record.Interrupted {
		if entry.Action == action {
			targets = append(targets, entry.Target)
		}
	}
	return targets
}

func (g *Gate) write(entry *audit.Entry) error {
	if entry.ID != 0 {
		entry.DurationMS = time.Since(entry.Time).Milliseconds()
	}
	err := g.record.Write(entry)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unwritable = err
	return err
}

// Note records something that has already happened and needed no consent, such as the end of a lease.
// It cannot fail: narrowing access must work while the record is unwritable.
func (g *Gate) Note(who CallerInfo, action, target, summary string) {
	_ = g.keep(&audit.Entry{
		Caller: who.ID, CallerName: who.Name, Action: action, Target: Legible(target), Summary: Legible(summary), Outcome: audit.Done,
	})
}

// Fault returns the reason why the gate refuses everything although it is not paused, or nil.
func (g *Gate) Fault() error {
	if _, err := g.settings.Load(); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.unwritable
}
