package mcp

import (
	"encoding/json"
	"io"
	"testing"
	"testing/synctest"
)

// No line ends a session: the ping after it is answered.
func FuzzLines(f *testing.F) {
	for _, seed := range []string{
		"hello", "\ufeff{}\r", `[]`, `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"bridge_wait","arguments":{"id":1}}}`,
		`{"jsonrpc":"2.0","id":3,"method":"initialize","params":null}`, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":{}}}`,
		`{"jsonrpc":"2.0","id":3,"result":{}}`, `{"jsonrpc":"2.0","id":3,"method":"tools/call"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		synctest.Test(t, func(t *testing.T) {
			in, requests := io.Pipe()
			out, replies := io.Pipe()
			defer requests.Close()
			go func() {
				_ = replies.CloseWithError(serveLines(t.Context(), NewServer(t.Context(), &slowOwner{}, testActions, "1"), in, replies))
			}()
			go func() {
				for _, line := range []string{initialize, lines, `{"jsonrpc":"2.0","id":"the last","method":"ping"}`} {
					_, _ = io.WriteString(requests, line+"\n")
					synctest.Wait()
				}
			}()
			decoder := json.NewDecoder(out)
			for reply := (struct{ ID any }{}); reply.ID != "the last"; {
				if err := decoder.Decode(&reply); err != nil {
					t.Fatalf("the session ended: %v", err)
				}
			}
			go func() { _, _ = io.Copy(io.Discard, out) }()
		})
	})
}
