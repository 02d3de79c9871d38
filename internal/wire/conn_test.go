package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var errSentinel = &Error{Code: "sentinel", Message: "a sentinel"}

func handle(ctx context.Context, request *Request) (any, error) {
	switch request.Method {
	case "block":
		<-ctx.Done()
	case "fail":
		return nil, fmt.Errorf("wrapped: %w", errSentinel)
	}
	return request.Body, nil
}

// served returns the raw far end of a link that is being served.
func served(t *testing.T) net.Conn {
	near, far := net.Pipe()
	server := NewConn(near, 100_000)
	t.Cleanup(server.Close)
	go func() { _ = server.Serve(handle) }()
	return far
}

func TestCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := NewConn(served(t), 200_000)
		go func() { _ = client.Serve(nil) }()
		if err := client.Call(t.Context(), "fail", nil, nil); !errors.Is(err, errSentinel) || err.Error() != "wrapped: a sentinel" {
			t.Errorf("a failure arrived as %v", err)
		}
		for _, size := range []int{150_000, 250_000} {
			if err := client.Call(t.Context(), "echo", strings.Repeat("x", size), nil); err == nil || !strings.Contains(err.Error(), "too large") {
				t.Errorf("%d bytes gave %v", size, err)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() { synctest.Wait(); cancel() }()
		if err := client.Call(ctx, "block", nil, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled call gave %v", err)
		}
		var echo string
		if err := client.Call(t.Context(), "echo", "still works", &echo); err != nil || echo != "still works" {
			t.Errorf("the link gave %q, %v", echo, err)
		}
		go func() { synctest.Wait(); client.Close() }()
		if err := client.Call(t.Context(), "block", nil, nil); !errors.Is(err, ErrClosed) {
			t.Errorf("a call on a dropped link gave %v", err)
		}
	})
}

func framed(texts ...string) []byte {
	var stream bytes.Buffer
	for _, text := range texts {
		_ = WriteFrame(&stream, []byte(text), MaxFrame)
	}
	return stream.Bytes()
}

func TestBadFramesAreAnsweredWithTheReason(t *testing.T) {
	for name, c := range map[string]struct {
		sent []byte
		want string
	}{
		"not JSON":        {framed("{"), "malformed"},
		"empty":           {framed(""), "malformed"},
		"wrong type":      {framed(`{"id": 7}`), "malformed"},
		"oversized":       {binary.NativeEndian.AppendUint32(nil, MaxFrame+1), "too large"},
		"id in use":       {framed(`{"id":"1","method":"block"}`, `{"id":"1","method":"echo"}`), "still in use"},
		"late, not fatal": {framed(`{"id":"gone"}`, `{"id":"gone","method":"$cancel"}`, `{"id":"2","method":"echo","body":"fine"}`), "fine"},
	} {
		t.Run(name, func(t *testing.T) {
			far := served(t)
			go func() { _, _ = far.Write(c.sent) }()
			if answer, err := ReadFrame(far, MaxFrame); err != nil || !strings.Contains(string(answer), c.want) {
				t.Fatalf("the answer is %q, %v; want %q in it", answer, err, c.want)
			}
		})
	}
}

func TestServeWaitsForItsHandlers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		client, finished := NewConn(far, MaxFrame), false
		go func() { _ = client.Call(t.Context(), "slow", nil, nil) }()
		_ = NewConn(near, MaxFrame).Serve(func(ctx context.Context, _ *Request) (any, error) {
			client.Close()
			<-ctx.Done()
			time.Sleep(time.Second)
			finished = true
			return nil, nil
		})
		if !finished {
			t.Fatal("Serve returned while a handler ran")
		}
	})
}
