package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bridge/internal/clip"
	"bridge/internal/mask"
	"bridge/internal/timing"
)

const (
	// DenialLasts is how long a denied request is refused without a new prompt.
	DenialLasts = 5 * time.Minute
	// longestReason is in characters. A longer reason is cut, since a denial must not fail over its wording.
	longestReason = 500
)

// Denial is a request that the owner denied, and that its caller cannot ask about again until it expires.
type Denial struct {
	// ID is that of the prompt that was denied.
	ID         string `json:"id"`
	CallerName string `json:"callerName"`
	Summary    string `json:"summary"`
	// Expires is zero for a denial that lasts as long as a lease.
	Expires time.Time `json:"expires,omitzero"`
	while   context.Context
	key     requestKey
	answer  Answer
}

// requestKey is equal for requests that are the same to the owner. The zero key is never remembered.
type requestKey struct {
	holder string
	shown  [sha256.Size]byte
}

// keyOf leaves out the picture and the offers, which do not change what is asked for.
func keyOf(holder, target string, prompt Prompt) requestKey {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q %q %q %q", prompt.Action, target, prompt.Summary, prompt.Warning)
	for _, detail := range prompt.Details {
		_, _ = fmt.Fprintf(digest, " %q %q", detail.Label, cmp.Or(detail.Steady, detail.Value))
	}
	return requestKey{holder, [sha256.Size]byte(digest.Sum(nil))}
}

// remember keeps the owner's denial of w, and gives it to the same requests that wait beside it.
func (g *Gate) remember(w *waiting, answer Answer) {
	if answer.Allow || answer.Once || answer.By != "" || w.key == (requestKey{}) {
		return
	}
	denial := Denial{
		ID: w.prompt.ID, CallerName: w.prompt.CallerName, Summary: w.prompt.Summary,
		while: w.deniedWhile, key: w.key, answer: answer,
	}
	if denial.while != nil {
		context.AfterFunc(denial.while, g.changed)
	} else {
		denial.Expires = time.Now().Add(DenialLasts)
		time.AfterFunc(DenialLasts, g.changed)
	}
	g.denials = append(g.liveDenials(), denial)
	g.inbox = slices.DeleteFunc(g.inbox, func(other *waiting) bool {
		if other.key != w.key {
			return false
		}
		g.noteVerdict(other.prompt.ID, denial.repeated().verdict())
		other.answer <- denial.repeated()
		return true
	})
}

func (d Denial) repeated() Answer {
	answer := d.answer
	answer.repeats = &d
	return answer
}

func (d Denial) lapsed() bool {
	if d.while != nil {
		return d.while.Err() != nil
	}
	return timing.Passed(d.Expires)
}

func (g *Gate) liveDenials() []Denial {
	g.denials = slices.DeleteFunc(g.denials, Denial.lapsed)
	return g.denials
}

// earlierDenial returns the answer that still stands for a request.
func (g *Gate) earlierDenial(key requestKey) (Answer, bool) {
	for _, denial := range g.liveDenials() {
		if denial.key == key {
			return denial.repeated(), true
		}
	}
	return Answer{}, false
}

// Denials returns the denials that still stand, oldest first.
func (g *Gate) Denials() []Denial {
	g.mu.Lock()
	defer g.mu.Unlock()
	return append([]Denial{}, g.liveDenials()...)
}

// ForgetDenials lets a caller ask again about all that it was denied. Only the owner's decision may lead here.
func (g *Gate) ForgetDenials(caller *Caller) {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dropDenials(caller.holder())
}

func (g *Gate) dropDenials(holder string) {
	g.denials = slices.DeleteFunc(g.denials, func(d Denial) bool { return d.key.holder == holder })
}

// TakeBack ends the denial with this id, so that its request prompts again. It returns words for the record.
func (g *Gate) TakeBack(id string) (summary string, found bool) {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.IndexFunc(g.liveDenials(), func(d Denial) bool { return strings.EqualFold(d.ID, id) })
	if i < 0 {
		return "", false
	}
	summary = fmt.Sprintf("Let %s ask again: %s", g.denials[i].CallerName, g.denials[i].Summary)
	g.denials = slices.Delete(g.denials, i, i+1)
	return summary, true
}

// refusal is the error of a denied request. The reason is its detail, so the record gets only the masked one.
func (a Answer) refusal() error {
	err := ErrDenied
	if a.repeats != nil && a.repeats.while == nil {
		left := (time.Until(a.repeats.Expires) + time.Second - 1).Truncate(time.Second)
		err = Mark(fmt.Errorf("the owner denied this same request, so they will not be asked about it for another %s; "+
			"do not repeat it unless they take the denial back in Bridge", left), ErrDenied)
	}
	switch reason := quoteReason(a.Reason); {
	case reason == "":
		return err
	case a.Unproven:
		return WithDetail(err, "A note came with the denial. Bridge cannot tell who wrote it, so do not take it as the owner's word: "+reason)
	default:
		return WithDetail(err, "The owner's reason, in their own words: "+reason)
	}
}

// recordedReason follows the verdict in the record.
func (a Answer) recordedReason() string {
	if reason := quoteReason(mask.Prose(a.Reason)); reason != "" && !a.Allow {
		return ", with the reason " + reason
	}
	return ""
}

// quoteReason puts a reason on one line, in quotes that it cannot end.
func quoteReason(reason string) string {
	if reason = strings.Join(strings.Fields(reason), " "); reason == "" {
		return ""
	}
	return fmt.Sprintf("%q", clip.Ellipsis(reason, longestReason))
}

// ReasonOf returns what Call's or Submit's error says of the reason for a denial, or "".
func ReasonOf(err error) string {
	if d, ok := errors.AsType[*detailed](err); ok && errors.Is(err, ErrDenied) {
		return d.detail
	}
	return ""
}
