package telegram

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"bridge/internal/chat"
	"bridge/internal/settings"
)

func TestOnlyASendThatWasCutOffIsInDoubt(t *testing.T) {
	for inDoubt, handler := range map[bool]http.HandlerFunc{
		true: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		false: func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"ok":false,"error_code":400}`, http.StatusBadRequest)
		},
	} {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		given := settings.Resolved{Values: settings.Values{"apiUrl": server.URL}, Secrets: map[string]string{"token": "1:made-up"}}
		bot, err := open(chat.Connection{Resolved: given, Owner: "7"})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := bot.Send(t.Context(), chat.Outgoing{Text: "hello"}); err == nil || errors.Is(err, chat.ErrMaybeSent) != inDoubt || strings.Contains(err.Error(), "made-up") {
			t.Errorf("in doubt should be %t, but the send gave %v", inDoubt, err)
		}
		if _, err := bot.Fetch(t.Context(), chat.Message{File: &chat.File{}}); err == nil || errors.Is(err, chat.ErrMaybeSent) {
			t.Errorf("a download gave %v", err)
		}
	}
}
