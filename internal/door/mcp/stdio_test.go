package mcp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
)

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

// converse serves an initialized session, and returns a function that sends a line and reads one back.
func converse(t testing.TB, backend Backend) func(line string) string {
	in, requests := io.Pipe()
	out, replies := io.Pipe()
	served := make(chan error)
	go func() {
		served <- serveLines(context.Background(), NewServer(t.Context(), backend, testActions, "1"), in, replies)
	}()
	t.Cleanup(func() {
		_ = requests.Close()
		if err := <-served; err != nil {
			t.Errorf("the end of input gave %v", err)
		}
	})
	reader := bufio.NewReaderSize(out, 1<<20)
	exchange := func(line string) string {
		_, _ = io.WriteString(requests, line+"\n")
		reply, err := reader.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
	exchange(initialize)
	return exchange
}

func TestBadLineIsAnsweredAndTheSessionGoesOn(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
	exchange := converse(t, &slowOwner{})
	for _, test := range []struct{ name, line, want string }{
		{"prose", "hello", "is not JSON"},
		{"cut short", `{"jsonrpc":"2.0",`, "is not JSON"},
		{"two on a line", ping + ping, "is not JSON"},
		{"no version", `{"id":3,"method":"ping"}`, "is not a JSON-RPC message"},
		{"batch", "[" + ping + "]", "is not a JSON-RPC message"},
		{"too long", strings.Repeat("x", maxLine+1), "longer than 16 MiB"},
		{"unknown tool", `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"nope"}}`, "unknown tool"},
		{"BOM and CRLF", "\ufeff" + ping + "\r", `"result":{}`},
		{"after empty lines", "\n \r\n" + ping, `"result":{}`},
	} {
		if reply := exchange(test.line); !strings.Contains(reply, test.want) {
			t.Errorf("%s: the reply is %s, want %q in it", test.name, reply, test.want)
		}
		if reply := exchange(strings.Replace(ping, "2,", `"`+test.name+`",`, 1)); !strings.Contains(reply, `"result":{}`) {
			t.Fatalf("%s: the next ping got %s", test.name, reply)
		}
	}
}

func BenchmarkLargeReply(b *testing.B) {
	service := &playedService{page: strings.Repeat("  link \"Café & more\" [e12]\n  Some text of the page, a sentence or so long.\n", 4000)}
	exchange := converse(b, newServiceClient(b.Context(), service.dial, "good"))
	b.SetBytes(int64(len(service.page)))
	b.ReportAllocs()
	for id := 2; b.Loop(); id++ {
		exchange(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"look"}}`, id))
	}
}

func TestTextResultFitsEachProtocolVersion(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"look"%s}}`
	const newer = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	exchange := converse(t, newServiceClient(t.Context(), (&playedService{page: `a <b> "c"`}).dial, "good"))
	want := `{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"a <b> \"c\""}]}}` + "\n"
	if reply := exchange(fmt.Sprintf(call, 2, "")); reply != want {
		t.Errorf("the reply is %s, want %s", reply, want)
	}
	if reply := exchange(fmt.Sprintf(call, 3, newer)); !strings.Contains(reply, `"resultType":"complete"`) {
		t.Errorf("the reply states no type: %s", reply)
	}
}
