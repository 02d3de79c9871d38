package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/protocol"
	"bridge/internal/gate"
)

const mostNews = 20

// What the agent is told of a write. It never learns the address, since the lease may not allow logs.
const (
	stale           = " The page may show a change that the site does not have; reload it to see what is saved."
	sentNews        = "was sent."
	pendingNews     = "is pending: it waits for the owner, and a later reply will say what became of it."
	unsureNews      = "was allowed, but the browser did not confirm that it left. Check the page before you repeat the action."
	blockedNews     = "was not sent, since the owner denied that kind of write for this lease." + stale
	blockedSiteNews = "was not sent, since the owner has blocked the site that it goes to." + stale
	goneNews        = "was not sent: it was given up before the owner answered." + stale
	floodNews       = "was not sent, since too many others wait for the owner." + stale
)

var errGone = errors.New("the page gave the write up")

func refusalNews(err error, blocked bool) string {
	if !errors.Is(err, gate.ErrDenied) {
		return fmt.Sprintf("was not sent: %v.%s", err, stale)
	}
	news := "was denied by the owner, and not sent."
	if blocked {
		news += " That kind of write stays blocked for this lease."
	}
	return strings.TrimSpace(news + stale + "\n" + gate.ReasonOf(err))
}

func (h *heldWrite) named() string {
	what := fmt.Sprintf("%.10s request", h.Method)
	switch h.Via {
	case protocol.ViaSocket:
		what = "socket message"
	case protocol.ViaPage:
		what = "request for the next page"
	case protocol.ViaFetch, protocol.ViaBeacon:
	}
	if !h.action.ended.IsZero() {
		return "After an earlier action, the page's write (a " + what + ") "
	}
	return "The page's write (a " + what + ") "
}

func (g *Guard) tell(h *heldWrite, news string) {
	if line := h.named() + news; news != "" && len(g.news) < mostNews && !slices.Contains(g.news, line) {
		g.news = append(g.news, line)
	}
}

// HasNews reports whether a write has been decided since TakeNews.
func (g *Guard) HasNews() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.news) > 0
}

// TakeNews returns, for the agent's next reply, what has become of the writes since the last one, and which still wait.
func (g *Guard) TakeNews() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	var pending []string
	for _, h := range g.held {
		pending = append(pending, h.named()+pendingNews)
	}
	slices.Sort(pending)
	news := slices.Concat(g.news, slices.Compact(pending))
	g.news = nil
	return news
}
