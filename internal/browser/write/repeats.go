package write

import (
	"net/http"
	"time"

	"bridge/internal/browser/protocol"
)

const (
	mostShapes = 256
	// Two writes closer together than this are one burst, and no repeat.
	shortestPeriod = 50 * time.Millisecond
)

var savingWords = setOf(`save autosave draft drafts`)

// Repeats learns the heartbeats and polls that a page sends by itself. The zero value is ready to use.
type Repeats struct{ seen map[string]sighting }

type sighting struct {
	last     time.Time
	repeated bool
}

// Note records a write that was sent. One that is held or denied must not be noted, or retrying would get it through.
func (r *Repeats) Note(w protocol.Write, now time.Time) {
	if !mayBeOwn(w) {
		return
	}
	if r.seen == nil {
		r.seen = map[string]sighting{}
	}
	earlier, known := r.seen[w.Shape]
	if !known && len(r.seen) >= mostShapes {
		r.forgetOldest()
	}
	r.seen[w.Shape] = sighting{now, earlier.repeated || known && now.Sub(earlier.last) >= shortestPeriod}
}

// Own reports whether the page has sent this same write more than once, with no action to cause it.
func (r *Repeats) Own(w protocol.Write) bool { return r.seen[w.Shape].repeated && mayBeOwn(w) }

func (r *Repeats) forgetOldest() {
	oldest := ""
	for shape, seen := range r.seen {
		if oldest == "" || seen.last.Before(r.seen[oldest].last) {
			oldest = shape
		}
	}
	delete(r.seen, oldest)
}

// mayBeOwn leaves out autosaves, in which a changed number would pass for a counter, and whatever is sensitive.
func mayBeOwn(w protocol.Write) bool {
	if w.Action != protocol.NoAction || w.Shape == "" || w.Via == protocol.ViaPage || w.Method == http.MethodPut || w.Method == http.MethodPatch {
		return false
	}
	p := parse(w)
	names := append(p.dataNames(), nameOf(p.end()))
	for _, operation := range p.operations {
		names = append(names, nameOf(operation))
	}
	return !savingWords.inAny(names) && !p.effect().Sensitive()
}
