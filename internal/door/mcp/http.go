package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bridge/internal/gate"
	"bridge/internal/timing"
)

const sessionHeader = "Mcp-Session-Id"

// HTTP serves one caller over Streamable HTTP. Each reply is one JSON document and no stream is
// ever opened, so a tunnel that buffers loses nothing; a long call goes on through bridge_wait.
type HTTP struct {
	handler http.Handler
	// cancels holds a *context.CancelFunc for each requestKey that is being served.
	cancels sync.Map
}

// requestKey tells apart the requests of clients that share a token, and number theirs alike.
type requestKey struct{ session, id string }

type requestContextKey struct{}

// NewHTTP returns the door of one caller. Ending ctx withdraws the calls that are still pending.
func NewHTTP(ctx context.Context, backend Backend, actions []gate.Action, version string) *HTTP {
	server := NewServer(ctx, backend, actions, version)
	server.AddReceivingMiddleware(cancelWithRequest)
	return &HTTP{handler: sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, PropagateRequestCancellation: true,
		// The listener has checked the host and the size, by rules that know of the tunnel.
		DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
	})}
}

// Serve answers a request that the listener has authenticated, and whose body it has read.
// A closed connection or a cancellation notice withdraws the call; a stateless SDK server heeds neither.
func (h *HTTP) Serve(w http.ResponseWriter, r *http.Request, body []byte) {
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ RequestID json.RawMessage }
	}
	// The SDK answers what does not parse.
	_ = json.Unmarshal(body, &message)
	session := r.Header.Get(sessionHeader)
	requestCtx, cancel := context.WithCancel(r.Context())
	defer cancel()
	switch message.Method {
	case "initialize":
		w.Header().Set(sessionHeader, rand.Text())
	case "notifications/cancelled":
		if cancel, found := h.cancels.Load(requestKey{session, string(message.Params.RequestID)}); found {
			(*cancel.(*context.CancelFunc))()
		}
	case "tools/call":
		key := requestKey{session, string(message.ID)}
		h.cancels.Store(key, &cancel)
		defer h.cancels.CompareAndDelete(key, &cancel)
	}
	// Nothing ties the requests of a client that has no session together.
	ctx := context.WithValue(r.Context(), sessionKey{}, cmp.Or(session, rand.Text()))
	r = r.WithContext(context.WithValue(ctx, requestContextKey{}, requestCtx))
	r.Body = io.NopCloser(bytes.NewReader(body))
	h.handler.ServeHTTP(w, r)
}

// cancelWithRequest ties a call to its HTTP request again: the SDK passes on a context's values, but not its end.
func cancelWithRequest(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		requestCtx, _ := ctx.Value(requestContextKey{}).(context.Context)
		ctx, stop := timing.Within(ctx, requestCtx)
		defer stop()
		return next(ctx, method, request)
	}
}
