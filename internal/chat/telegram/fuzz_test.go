package telegram

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"bridge/internal/chat"
	"bridge/internal/settings"
)

type answering func(*http.Request) string

func (a answering) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(a(request)))}, nil
}

// No update keeps the poll from moving on, and only one that names the owner is passed on.
func FuzzUpdates(f *testing.F) {
	f.Add(`{"update_id":1,"message":{"from":{"id":4242},"chat":{"id":4242,"type":"private"},"text":"hi","photo":[{}],"reply_to_message":{}}}`)
	f.Add(`{"update_id":1,"callback_query":{"from":{"id":4242},"data":"/approve a","message":{"date":0}}}`)
	f.Add(`{"update_id":1,"message":{"from":{"id":7},"chat":{"id":7,"type":"private"},"forward_origin":{"type":"new"}}}`)
	f.Fuzz(func(t *testing.T, update string) {
		if !json.Valid([]byte(update)) {
			return
		}
		given := settings.Resolved{Values: settings.Values{"apiUrl": "http://127.0.0.1"}, Secrets: map[string]string{"token": "1:made-up"}}
		opened, err := open(chat.Connection{Resolved: given, Owner: "4242"})
		if err != nil {
			t.Fatal(err)
		}
		poller := opened.(*transport)
		poller.client.Transport = answering(func(*http.Request) string { return `{"ok":true,"result":[` + update + `,{"update_id":99}]}` })
		var offset int64
		err = poller.poll(t.Context(), &offset, func(message chat.Message) error {
			if !strings.Contains(update, "4242") {
				t.Errorf("received %+v", message)
			}
			return nil
		})
		// JSON has a greatest depth, which the batch around the update adds to.
		if (err != nil || offset != 100) && len(update) < 10_000 {
			t.Errorf("the poll stopped at %d: %v", offset, err)
		}
	})
}
