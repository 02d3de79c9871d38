package whatsapp

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/chat"
	"bridge/internal/store"
)

// Rendered text is known again as Bridge's, holds no live link, and cannot end its monospaced block.
func FuzzRender(f *testing.F) {
	for _, seed := range []string{"*a* ``` _b_", "see https://a.test/x and README.md", "://http://192.0.2.1/data", "data.example.com-", "192.0.2.1/data"} {
		f.Add(seed)
	}
	link := regexp.MustCompile(`://|(^|\s)\d+(\.\d+){3}/|[a-z]\.example\.com-*($|[^\pL\pN.-])`)
	f.Fuzz(func(t *testing.T, text string) {
		rendered := new(transport).Render("mock", text)
		if ticks := strings.Count(rendered, "`"); !labelled(rendered) || link.MatchString(rendered) || ticks != 0 && ticks != 6 {
			t.Fatalf("%q became %q", text, rendered)
		}
	})
}

// A delivery counts only if it is signed, and is from the owner to the owner.
func FuzzWebhook(f *testing.F) {
	const own = "15550001@c.us"
	f.Add(`{"event":"message.sent","sessionId":"s","data":{"id":"1","fromMe":true,"from":"15550001:7@s.whatsapp.net","to":"+15550001","body":"@me hi",`+
		`"media":{"data":"aGk="}}}`, true)
	f.Add(`{"event":"message.received","data":{"id":"1","fromMe":true,"from":"15550001@c.us","to":"15550001@lid","chatId":"1@g.us"}}`, true)
	f.Add(`{}`, false)
	saved := store.NewDocument[route](nil, "", filepath.Join(f.TempDir(), "route"))
	f.Fuzz(func(t *testing.T, body string, signed bool) {
		webhook := &transport{own: []string{own}, saved: saved}
		webhook.Secrets, webhook.Claim = map[string]string{"webhookSecret": "made up"}, func(string, string) bool { return false }
		digest := hmac.New(sha256.New, []byte(map[bool]string{true: "made up"}[signed]))
		digest.Write([]byte(body))
		request := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(body))
		request.Header.Set("X-OpenWA-Signature", "sha256="+hex.EncodeToString(digest.Sum(nil)))
		status, _ := webhook.delivered(httptest.NewRecorder(), request, func(message chat.Message) error {
			var delivery envelope
			var in incoming
			_ = json.Unmarshal([]byte(body), &delivery)
			_ = json.Unmarshal(delivery.Data, &in)
			if !signed || !in.FromMe || in.IsGroup || canonical(in.From) != own || canonical(in.To) != own || canonical(message.Chat) != own || message.Key == "" {
				t.Errorf("received %+v", message)
			}
			return nil
		})
		if (status == http.StatusUnauthorized) == signed {
			t.Errorf("the status is %d", status)
		}
	})
}
