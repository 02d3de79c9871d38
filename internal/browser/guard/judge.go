package guard

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"bridge/internal/browser/protocol"
	"bridge/internal/browser/write"
	"bridge/internal/gate"
)

const (
	answerLimit = 5 * time.Second
	// A page must not be able to fill the memory with writes.
	mostHeld = 500
)

// heldWrite is a write with what the guard knows about it.
type heldWrite struct {
	protocol.Write
	class write.Class
	kind  write.Kind
	// action is its cause if traced is true, and else the latest action when it came.
	action *Action
	traced bool
	// origin is the site that made it.
	origin string
	// holding is closed once the driver has been told to hold it.
	holding chan struct{}
	// withdraw, if set, ends its prompt if nothing else in that still waits.
	withdraw func()
}

// judge decides a write, or puts it to the owner. It runs in the order of the tab's events, and does not block.
func (g *Guard) judge(w protocol.Write) {
	if !w.Waits {
		g.update(func() { g.repeats.Note(w, time.Now()) })
		return
	}
	h := &heldWrite{Write: w, class: write.Classify(w), kind: write.KindOf(w)}
	var latest *Action
	var own, covered bool
	g.update(func() {
		if latest = g.latest(); latest == nil {
			return
		}
		h.action, h.traced = g.causeOf(w)
		h.action.writes.Seen++
		h.action.writes.Open++
		own, covered = g.repeats.Own(w), g.covers(h.action, h.traced, w, h.class.Effect)
	})
	if latest == nil {
		go func() { _ = g.answer(w, protocol.Send) }()
		return
	}
	hasBody := w.Via != protocol.ViaSocket && w.Method != http.MethodGet
	switch {
	case hasBody && latest.Stops != nil && latest.Stops():
		go g.settle(h, protocol.Fail, "")
	case !h.class.Changes || own:
		go g.settle(h, protocol.Send, "")
	case g.config.Caller == nil:
		go g.settle(h, protocol.Fail, "")
	default:
		g.judgeChange(h, covered)
	}
}

func (g *Guard) judgeChange(h *heldWrite, covered bool) {
	h.origin = cmp.Or(h.action.Origin, g.config.Origin())
	blocked := g.blocks(h.kind)
	switch {
	case g.config.Gate.CheckSite(h.kind.Origin) != nil:
		go g.settle(h, protocol.Fail, blockedSiteNews)
	// A page may try a denied write again and again, so closeness in time does not lift a block.
	case covered && (!blocked || h.traced || h.Via == protocol.ViaPage):
		go g.settle(h, protocol.Send, sentNews)
	case blocked:
		go g.settle(h, protocol.Fail, blockedNews)
	case g.mayEdit(h):
		go g.settle(h, protocol.Send, sentNews)
	case g.underRule(h):
		go g.submit([]*heldWrite{h})
	default:
		g.hold(h)
		if h.Via == protocol.ViaPage && h.action.LoadHeld != nil {
			h.action.LoadHeld()
		}
	}
}

func (g *Guard) mayEdit(h *heldWrite) bool {
	// Each of a lease's sites has a level of its own.
	crosses := h.Granted && h.Via != protocol.ViaSocket && h.kind.Origin != h.origin
	return !h.class.Effect.Sensitive() && !g.config.Gate.Paused() && g.config.MayEdit(h.origin) && (!crosses || g.config.MayEdit(h.kind.Origin))
}

func (g *Guard) underRule(h *heldWrite) bool {
	return slices.ContainsFunc(g.config.Gate.Grants(), func(grant gate.Grant) bool { return g.config.Caller.Holds(grant) && h.coveredBy(grant) })
}

func (h *heldWrite) coveredBy(grant gate.Grant) bool {
	return !h.class.Effect.Sensitive() && grant.Kind == RuleKind && grant.Scope == h.kind.Key()
}

// hold puts a write in its action's next prompt.
func (g *Guard) hold(h *heldWrite) {
	g.update(func() {
		if len(g.held) >= mostHeld {
			go g.settle(h, protocol.Fail, floodNews)
			return
		}
		h.holding = make(chan struct{})
		g.held[h.ID], h.action.queue = h, append(h.action.queue, h)
		if !h.action.asking() {
			h.action.writes.Prompts++
			go g.askAbout(h.action)
		}
		go func() {
			defer close(h.holding)
			if g.answer(h.Write, protocol.Hold) != nil {
				g.drop(h.ID)
			}
		}()
	})
}

// drop forgets a held write that can no longer be sent.
func (g *Guard) drop(id string) {
	g.update(func() {
		h := g.held[id]
		if h == nil {
			return
		}
		delete(g.held, id)
		h.action.writes.Open--
		h.action.writes.Refused = true
		g.tell(h, goneNews)
		if h.withdraw != nil {
			h.withdraw()
		}
	})
}

// settle gives a write its last verdict, and the agent the news, if there is any.
func (g *Guard) settle(h *heldWrite, verdict protocol.WriteVerdict, news string) {
	if h.holding != nil {
		<-h.holding
	}
	var gone bool
	g.update(func() {
		if gone = h.holding != nil && g.held[h.ID] == nil; gone {
			return
		}
		writes, sent := &h.action.writes, verdict == protocol.Send
		writes.Requested = writes.Requested || sent && h.Via == protocol.ViaFetch
		writes.Loads = writes.Loads || sent && h.Via == protocol.ViaPage
		writes.Refused = writes.Refused || !sent && news != ""
	})
	if gone {
		return
	}
	if err := g.answer(h.Write, verdict); err != nil && verdict == protocol.Send && news != "" {
		news = unsureNews
	}
	g.update(func() {
		if h.holding == nil || g.held[h.ID] != nil {
			delete(g.held, h.ID)
			h.action.writes.Open--
			g.tell(h, news)
		}
	})
}
