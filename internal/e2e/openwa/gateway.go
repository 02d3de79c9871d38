// Package openwa stands in for an OpenWA gateway and the phone behind it. It is strict: a request that
// the real gateway would refuse, or a message to anyone but the owner, fails the test.
package openwa

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

// The made-up account.
const (
	Key     = "owa_k1_made-up"
	Session = "session one"
	Phone   = "15550001111@c.us"
	LID     = "987654321@lid"
)

// Object is a JSON object.
type Object = map[string]any

// Sent is a message of Bridge's, as the phone now shows it.
type Sent struct {
	ID, Text string
	// Earlier holds the texts that edits replaced.
	Earlier    []string
	File       []byte
	Mime, Name string
}

// Fault is how the gateway answers one request in place of success.
type Fault struct {
	Status, RetryAfter int
	// Done makes the request take effect all the same.
	Done bool
}

// Gateway is the stand-in. Embedding its lock lets a test change the exported fields under Bridge.
type Gateway struct {
	URL string
	sync.Mutex
	// Status is the session's. AllowLoopback is SSRF_ALLOWED_HOSTS.
	Status        string
	AllowLoopback bool
	// Faults are used up in order, by route: "messages/edit".
	Faults map[string][]Fault
	// Media is what the media route has, by message id.
	Media map[string][]byte
	// WebhookURL and Secret are the registered webhook's.
	WebhookURL, Secret string
	// BeforeReceipt runs after a message is echoed, and before its send is answered.
	BeforeReceipt func(Sent)

	t         testing.TB
	sent      []Sent
	reactions []string
	typing    []string
	quiet     time.Time
	typed     int
}

// Start serves until the test ends.
func Start(t testing.TB) *Gateway {
	g := &Gateway{t: t, Status: "ready", AllowLoopback: true, Faults: map[string][]Fault{}, Media: map[string][]byte{}}
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	g.URL = server.URL
	return g
}

// Change runs change under the lock.
func (g *Gateway) Change(change func()) {
	g.Lock()
	defer g.Unlock()
	change()
}

// bodies lists each route's fields. Those marked ? are optional.
var bodies = map[string]string{
	"POST messages/send-text":     "chatId text mentions?",
	"POST messages/edit":          "chatId messageId body",
	"POST messages/react":         "chatId messageId emoji",
	"POST messages/send-image":    "chatId base64 mimetype filename? caption?",
	"POST messages/send-document": "chatId base64 mimetype filename? caption?",
	"POST chats/typing":           "chatId state",
	"POST webhooks":               "url events secret? retryCount?",
	"PUT webhooks/hook-1":         "url events secret? retryCount?",
}

func validate(route string, body Object) error {
	declared := strings.Fields(bodies[route])
	if len(declared) == 0 {
		return fmt.Errorf("there is no route %s", route)
	}
	rest := maps.Clone(body)
	for _, field := range declared {
		name, optional := strings.CutSuffix(field, "?")
		if delete(rest, name); !optional && (body[name] == nil || body[name] == "") {
			return fmt.Errorf("%s lacks %s", route, name)
		}
	}
	for field, limit := range map[string]int{"text": 4096, "body": 4096, "caption": 1024, "filename": 255, "secret": 255} {
		if text, _ := body[field].(string); len(utf16.Encode([]rune(text))) > limit {
			return fmt.Errorf("the %s of %s is too long", field, route)
		}
	}
	if chat, given := body["chatId"]; len(rest) > 0 || given && chat != Phone && chat != LID {
		return fmt.Errorf("%s goes to %v, with the undeclared fields %v", route, chat, rest)
	}
	return nil
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route := strings.TrimPrefix(r.URL.Path, "/api/sessions/"+Session+"/")
	var body Object
	if r.Header.Get("X-API-Key") != Key {
		refuse(w, http.StatusUnauthorized, "Invalid API key")
	} else if r.Method == http.MethodGet {
		g.get(w, route)
	} else if r.Method+" "+route == "DELETE webhooks/hook-1" {
		g.Change(func() { g.WebhookURL, g.Secret = "", "" })
		w.WriteHeader(http.StatusNoContent)
	} else if strings.HasPrefix(route, "messages/send") && r.Header.Get("Idempotency-Key") == "" {
		g.t.Errorf("%s has no Idempotency-Key", route)
	} else if json.NewDecoder(r.Body).Decode(&body) != nil {
		refuse(w, http.StatusBadRequest, "the body is cut short")
	} else if err := validate(r.Method+" "+route, body); err != nil {
		g.t.Error(err)
		refuse(w, http.StatusBadRequest, err.Error())
	} else {
		g.post(w, route, body)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, Object{"statusCode": status, "message": []string{message}})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (g *Gateway) get(w http.ResponseWriter, route string) {
	g.Lock()
	defer g.Unlock()
	switch parts := strings.Split(route, "/"); {
	case route == "/api/sessions":
		reply(w, http.StatusOK, []Object{{"id": Session, "name": "personal", "status": g.Status, "phone": strings.TrimSuffix(Phone, "@c.us")}})
	case route == "webhooks" && g.WebhookURL == "":
		reply(w, http.StatusOK, []Object{})
	case route == "webhooks":
		reply(w, http.StatusOK, []Object{{"id": "hook-1", "url": g.WebhookURL, "events": []string{"message.received", "message.sent"}}})
	case len(parts) == 4 && parts[3] == "media" && g.Media[parts[2]] != nil:
		_, _ = w.Write(g.Media[parts[2]])
	default:
		refuse(w, http.StatusNotFound, "Not Found")
	}
}

func (g *Gateway) post(w http.ResponseWriter, route string, body Object) {
	g.Lock()
	var fault Fault
	if faults := g.Faults[route]; len(faults) > 0 {
		fault, g.Faults[route] = faults[0], faults[1:]
	}
	if strings.HasPrefix(route, "messages/send") && time.Now().Before(g.quiet) {
		g.t.Errorf("%s came before Retry-After had passed", route)
	}
	if fault.RetryAfter > 0 {
		g.quiet = time.Now().Add(time.Duration(fault.RetryAfter) * time.Second)
		w.Header().Set("Retry-After", fmt.Sprint(fault.RetryAfter))
	}
	status, sent := fault.Status, Sent{}
	if fault.Status == 0 || fault.Done {
		status, sent = g.apply(route, body)
	}
	beforeReceipt := g.BeforeReceipt
	g.Unlock()
	if sent.ID != "" {
		// The echo comes early, restyled and under a new id.
		_, _ = g.deliver(Object{"id": "echo-" + sent.ID, "from": LID, "body": strings.ReplaceAll(sent.Text, "*", "")})
		if beforeReceipt != nil {
			beforeReceipt(sent)
		}
	}
	if status = max(status, fault.Status); status >= http.StatusBadRequest {
		refuse(w, status, http.StatusText(status))
		return
	}
	reply(w, status, Object{"messageId": sent.ID, "id": "hook-1", "timestamp": time.Now().Unix()})
}

func (g *Gateway) apply(route string, body Object) (status int, sent Sent) {
	text := func(field string) string { value, _ := body[field].(string); return value }
	switch {
	case strings.HasPrefix(route, "messages/send-"):
		sent = Sent{ID: fmt.Sprint("sent-", len(g.sent)), Text: text("text") + text("caption"), Mime: text("mimetype"), Name: text("filename")}
		sent.File, _ = base64.StdEncoding.DecodeString(text("base64"))
		g.sent = append(g.sent, sent)
		return http.StatusCreated, sent
	case route == "messages/edit":
		at := slices.IndexFunc(g.sent, func(s Sent) bool { return s.ID == text("messageId") })
		if at < 0 {
			return http.StatusNotFound, sent
		}
		g.sent[at].Earlier, g.sent[at].Text = append(g.sent[at].Earlier, g.sent[at].Text), text("body")
	case route == "chats/typing":
		g.typing = append(g.typing, text("state"))
	case route == "messages/react":
		g.reactions = append(g.reactions, text("messageId")+" "+text("emoji"))
	case strings.HasPrefix(route, "webhooks") && !g.AllowLoopback:
		return http.StatusBadRequest, sent
	case route == "webhooks" && g.WebhookURL != "":
		g.t.Errorf("a second webhook was added beside %s", g.WebhookURL)
	case strings.HasPrefix(route, "webhooks"):
		g.WebhookURL, g.Secret = text("url"), text("secret")
	}
	return http.StatusOK, sent
}
