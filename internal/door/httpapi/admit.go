package httpapi

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	maxBody = 50 << 20
	maxHeld = 4 * maxBody
	// A client has this long to send its request, and a second more for each slowestRate bytes of body.
	readTimeout = 10 * time.Second
	slowestRate = 16 << 10
)

var errTooMuchHeld = errors.New("too many large requests are under way, so nothing was done; wait for one to finish")

// serve lets a request through to its route only once it is authentic and has arrived whole.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	route, found := s.routes[r.Method+" "+r.URL.Path]
	switch {
	case !s.knowsHost(r.Host):
		refuse(w, http.StatusForbidden, "unexpected Host; use the address that Bridge shows, or set public_url to your proxy's")
	case r.Header["Origin"] != nil:
		refuse(w, http.StatusForbidden, "web pages may not call Bridge; send no Origin header")
	case route.public:
		route.serve(w, r, nil)
	case !s.hasToken(r):
		refuse(w, http.StatusUnauthorized, "bad or missing token")
	case !found:
		refuse(w, http.StatusNotFound, fmt.Sprintf("no route %.20s %.200s", r.Method, r.URL.Path))
	default:
		s.admit(w, r, route)
	}
}

func (s *Server) admit(w http.ResponseWriter, r *http.Request, route route) {
	select {
	case s.inFlight <- struct{}{}:
		defer func() { <-s.inFlight }()
	default:
		refuse(w, http.StatusTooManyRequests, fmt.Sprintf("%d requests are under way; wait for one to finish", maxInFlight))
		return
	}
	upload := &upload{connection: http.NewResponseController(w), held: &s.held, due: time.Now().Add(readTimeout)}
	defer func() { s.held.Add(-upload.size) }()
	body, err := upload.receive(w, r)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d MiB, so nothing was done; send less at once", maxBody>>20))
	case errors.Is(err, errTooMuchHeld):
		refuse(w, http.StatusTooManyRequests, err.Error())
	case errors.Is(err, os.ErrDeadlineExceeded):
		refuse(w, http.StatusRequestTimeout, "the body arrived too slowly, so nothing was done; send it again")
	case err != nil:
		refuse(w, http.StatusBadRequest, "the body was cut short, so nothing was done; send it again")
	default:
		route.serve(w, r, body)
	}
}

// knowsHost keeps out a page whose own name has been pointed at loopback.
func (s *Server) knowsHost(host string) bool {
	name := hostName(host)
	return name == "127.0.0.1" || name == "localhost" ||
		name != "" && s.options.PublicHost != nil && name == hostName(s.options.PublicHost())
}

func hostName(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }

func (s *Server) hasToken(r *http.Request) bool {
	token := r.Header.Get("X-Token")
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); token == "" && strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(bearer)
	}
	return subtle.ConstantTimeCompare([]byte(token), []byte(s.options.Token)) == 1
}

// upload reads a body. It gives up on a client that falls silent or only trickles, and when memory is short.
type upload struct {
	body       io.Reader
	connection *http.ResponseController
	due        time.Time
	// size is this body's share of held.
	size int64
	held *atomic.Int64
}

func (u *upload) receive(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	switch {
	case r.ContentLength == 0:
		return nil, nil
	case r.ContentLength > maxBody:
		return nil, &http.MaxBytesError{Limit: maxBody}
	}
	u.body = http.MaxBytesReader(w, r.Body, maxBody)
	body, err := io.ReadAll(u)
	return bytes.TrimPrefix(body, []byte("\ufeff")), err
}

func (u *upload) Read(buffer []byte) (int, error) {
	_ = u.connection.SetReadDeadline(time.Now().Add(min(readTimeout, time.Until(u.due))))
	n, err := u.body.Read(buffer)
	u.size, u.due = u.size+int64(n), u.due.Add(time.Duration(n)*time.Second/slowestRate)
	if u.held.Add(int64(n)) > maxHeld {
		return n, errTooMuchHeld
	}
	return n, err
}

// refuse closes the connection, as the server would otherwise wait for the body before it answers.
func refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Connection", "close")
	fail(w, status, reason)
}
