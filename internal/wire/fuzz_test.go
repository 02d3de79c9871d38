package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

// However a stream is cut into reads, its frames are its bytes.
func FuzzReadFrame(f *testing.F) {
	f.Add(framed(`{"id":"1"}`, "", "x"))
	f.Add([]byte{255, 255, 255, 255})
	f.Fuzz(func(t *testing.T, stream []byte) {
		const limit = 1000
		reader := iotest.OneByteReader(bytes.NewReader(stream))
		var again bytes.Buffer
		for {
			frame, err := ReadFrame(reader, limit)
			if err != nil {
				if whole := again.Len() == len(stream); !bytes.HasPrefix(stream, again.Bytes()) || errors.Is(err, io.EOF) != whole {
					t.Fatalf("read %q, and then %v", again.Bytes(), err)
				}
				return
			}
			if err := WriteFrame(&again, frame, limit); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// Whatever a peer sends, the link either still answers or says why it closes.
func FuzzMessages(f *testing.F) {
	f.Add(`{"id":"1","method":"block"}`, `{"id":"1","method":"$cancel"}`)
	f.Add(`{"id":"1","method":"block"}`, `{"id":"1","method":"echo","body":[[]]}`)
	f.Add(`{"method":"$fault","error":null}`, `{"id":"2","method":"$progress"}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			server := NewConn(near, 100_000)
			defer server.Close()
			go func() {
				_ = server.Serve(func(ctx context.Context, request *Request) (any, error) {
					if request.IsNotice() {
						return nil, nil
					}
					return handle(ctx, request)
				})
			}()
			go func() { _, _ = far.Write(framed(first, second, `{"id":"the last","method":"echo"}`)) }()
			for {
				frame, err := ReadFrame(far, MaxFrame)
				var reply message[json.RawMessage]
				if err != nil && context.Cause(server.Context()) != ErrClosed { //nolint:errorlint // with a reason, it is wrapped
					return
				}
				if err := cmp.Or(err, json.Unmarshal(frame, &reply)); err != nil {
					t.Fatalf("the link sent %q: %v", frame, err)
				}
				if reply.ID == "the last" {
					return
				}
			}
		})
	})
}
