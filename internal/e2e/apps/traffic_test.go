//go:build apps && linux

package apps

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
)

// request is a page load, a scripted request, a beacon or a socket message that a page sent.
type request struct{ via, method, url, body string }

func (r request) String() string {
	return fmt.Sprintf("%s %s %.160s %.160q", r.via, r.method, r.url, r.body)
}

// traffic watches a tab over the rig's own DevTools link, apart from Bridge.
type traffic struct {
	mu      sync.Mutex
	sent    []request
	failed  []string
	flying  map[network.RequestID]request
	sockets map[network.RequestID]string
	last    time.Time
	dialog  bool
	// begun holds the requests that the page has asked for and that have not left it yet.
	begun []attempt
}

func watchTraffic(t *testing.T, tab *rig.Tab) *traffic {
	tr := &traffic{flying: map[network.RequestID]request{}, sockets: map[network.RequestID]string{}}
	rig.Must(t, chromedp.Listen(tab.Context, tr.note))
	_, err := chromedp.Call(tab.Context, network.Enable, network.EnableParams{})
	rig.Must(t, err)
	return tr
}

func (tr *traffic) note(event any) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		switch e.Type {
		case network.ResourceTypeDocument, network.ResourceTypeFetch, network.ResourceTypeXHR, network.ResourceTypePing:
			r := request{via: strings.ToLower(string(e.Type)), method: e.Request.Method, url: e.Request.URL}
			for _, part := range e.Request.PostDataEntries {
				r.body += string(part.Bytes)
			}
			tr.sent, tr.flying[e.RequestID], tr.last = append(tr.sent, r), r, time.Now()
			tr.forget(r.url)
		}
	case *network.EventLoadingFinished:
		tr.land(e.RequestID)
	case *network.EventLoadingFailed:
		if r, found := tr.flying[e.RequestID]; found && strings.Contains(e.ErrorText, "BLOCKED_BY_CLIENT") {
			tr.failed = append(tr.failed, fmt.Sprint(r, ": ", e.ErrorText))
		}
		tr.land(e.RequestID)
	case *network.EventWebSocketCreated:
		tr.sockets[e.RequestID] = e.URL
	case *network.EventWebSocketFrameSent:
		r := request{via: "socket", url: tr.sockets[e.RequestID], body: string(e.Response.PayloadData)}
		tr.sent, tr.last = append(tr.sent, r), time.Now()
		tr.forget(r.url)
	case *runtime.EventBindingCalled:
		tr.noteAttempt(e)
	case *page.EventFrameNavigated:
		// The requests of a page that has been left are not reported any further.
		if e.Frame.ParentID == "" {
			for id := range tr.flying {
				if string(id) != string(e.Frame.LoaderID) {
					tr.land(id)
				}
			}
		}
	case *page.EventJavascriptDialogOpening:
		tr.dialog = true
	case *page.EventJavascriptDialogClosed:
		tr.dialog = false
	}
}

func (tr *traffic) land(id network.RequestID) {
	if _, found := tr.flying[id]; found {
		delete(tr.flying, id)
		tr.last = time.Now()
	}
}

// quietFor reports whether no request has been under way for so long. A dialog stops the page, so it counts as quiet.
func (tr *traffic) quietFor(d time.Duration) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.dialog || len(tr.flying) == 0 && !slices.ContainsFunc(tr.begun, attempt.recent) && time.Since(tr.last) >= d
}

func (tr *traffic) dialogOpen() bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.dialog
}

// take returns what was sent and what Bridge failed since the last call.
func (tr *traffic) take() (sent []request, failed []string) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.failLostAttempts()
	sent, failed, tr.sent, tr.failed = tr.sent, tr.failed, nil, nil
	clear(tr.flying)
	return sent, failed
}
