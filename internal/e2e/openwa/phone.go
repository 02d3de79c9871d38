package openwa

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
)

var portsGiven atomic.Int32

// FreePort returns a loopback port for Bridge's webhook. It lies below those that the system hands out,
// so that no other test takes it before Bridge listens, or while Bridge restarts.
func FreePort(t testing.TB) string {
	t.Helper()
	for range 100 {
		port := strconv.Itoa(18000 + int(portsGiven.Add(1)))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("no port is free")
	return ""
}

// Env registers a webhook, and returns the variables that turn Bridge's channel on to match.
func (g *Gateway) Env() []string {
	port := FreePort(g.t)
	g.Change(func() { g.WebhookURL, g.Secret = "http://127.0.0.1:"+port+"/webhook", "made-up webhook secret" })
	return []string{
		"OPENWA_BASE_URL=" + g.URL, "OPENWA_API_KEY=" + Key, "OPENWA_WEBHOOK_SECRET=" + g.Secret,
		"OPENWA_SELF_JID=" + Phone + ", " + LID, "WA_PORT=" + port,
	}
}

// AwaitWebhook waits until Bridge listens.
func (g *Gateway) AwaitWebhook(t testing.TB) {
	t.Helper()
	rig.Eventually(t, "the webhook to listen", func() bool {
		status, _ := g.deliver(Object{"id": "probe", "fromMe": false})
		return status == http.StatusOK
	})
}

// Event is a delivery of a message that the owner typed on their phone, but for the given fields.
func Event(fields Object) []byte {
	data := Object{"from": Phone, "to": LID, "chatId": LID, "type": "chat", "timestamp": time.Now().Unix(), "fromMe": true, "isGroup": false}
	maps.Copy(data, fields)
	body, _ := json.Marshal(Object{"event": "message.sent", "sessionId": Session, "idempotencyKey": fmt.Sprint("msg_", data["id"]), "data": data})
	return body
}

// Request is a delivery, signed unless the secret is empty.
func Request(url, secret string, body []byte) *http.Request {
	request, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if secret != "" {
		digest := hmac.New(sha256.New, []byte(secret))
		digest.Write(body)
		request.Header.Set("X-OpenWA-Signature", fmt.Sprintf("sha256=%x", digest.Sum(nil)))
	}
	return request
}

// Do makes a request, and returns its status.
func Do(request *http.Request) (int, error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

func (g *Gateway) deliver(fields Object) (int, error) {
	g.Lock()
	url, secret := g.WebhookURL, g.Secret
	g.Unlock()
	return Do(Request(url, secret, Event(fields)))
}

// Type delivers a message, with any fields beside or in place of the usual ones, and returns its id.
func (g *Gateway) Type(t testing.TB, text string, fields ...Object) string {
	t.Helper()
	data := Object{"body": text}
	g.Change(func() { g.typed++; data["id"] = fmt.Sprint("typed-", g.typed) })
	for _, more := range fields {
		maps.Copy(data, more)
	}
	if status, err := g.deliver(data); status != http.StatusOK {
		t.Errorf("the webhook answered %d, %v", status, err)
	}
	return fmt.Sprint(data["id"])
}

// Messages returns all that Bridge has sent.
func (g *Gateway) Messages() []Sent {
	g.Lock()
	defer g.Unlock()
	return slices.Clone(g.sent)
}

// Reactions lists each reaction as its message's id and its emoji.
func (g *Gateway) Reactions() []string {
	g.Lock()
	defer g.Unlock()
	return slices.Clone(g.reactions)
}

// Typing lists each state that Bridge has given its typing sign.
func (g *Gateway) Typing() []string {
	g.Lock()
	defer g.Unlock()
	return slices.Clone(g.typing)
}
