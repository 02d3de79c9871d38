package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// Protocol changes whenever two Bridge programs of different builds could misread each other.
const Protocol = 1

const maxHello = 4 << 10

// Role says what a connection to the local socket is for.
type Role string

// The roles. A role chooses the methods on offer and proves nothing about the peer.
const (
	RoleCaller  Role = "caller"
	RoleOwner   Role = "owner"
	RoleBrowser Role = "browser"
	// RoleRun is a coding agent's run in another process. Its key is the id of its job, if it is one.
	RoleRun Role = "run"
)

// Hello is the first frame on every connection to the local socket.
type Hello struct {
	Protocol int  `json:"protocol"`
	Role     Role `json:"role"`
	// Key is a caller's client key, or the owner key.
	Key string `json:"key,omitempty"`
}

type welcome struct {
	Error *Error `json:"error,omitempty"`
}

// Greet introduces a new connection and returns once the service has registered it. A refusal is an *Error.
// If it fails, or ctx ends first, the connection is closed.
func Greet(ctx context.Context, conn net.Conn, role Role, key string) (err error) {
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer func() {
		if !stop() || err != nil {
			_ = conn.Close()
			err = cmp.Or(context.Cause(ctx), err)
		}
	}()
	if err := writeJSON(conn, Hello{Protocol: Protocol, Role: role, Key: key}); err != nil {
		return err
	}
	var answer welcome
	if err := readJSON(conn, &answer); err != nil {
		return err
	}
	if answer.Error != nil {
		return answer.Error
	}
	return nil
}

// ReadHello reads a connection's first frame. Welcome must answer it, whatever the result.
func ReadHello(conn io.Reader) (Hello, error) {
	var hello Hello
	if err := readJSON(conn, &hello); err != nil {
		return hello, fmt.Errorf("the first message must be a hello: %w; connect with \"bridge mcp\"", err)
	}
	if hello.Protocol != Protocol {
		return hello, fmt.Errorf("the first message must be a hello of protocol %d, not %d; restart Bridge and its clients so that they are the same version", Protocol, hello.Protocol)
	}
	return hello, nil
}

// Welcome answers a hello: it admits the connection when refusal is nil.
func Welcome(conn io.Writer, refusal error) error {
	return writeJSON(conn, welcome{Error: asError(refusal)})
}

// Peer is a connection whose hello waits for its answer.
type Peer struct {
	Hello
	Socket net.Conn
	// PID is the peer's process, and StartedBy names the program that started it.
	PID       int
	StartedBy string
}

// Refuse tells the peer why it is not let in, and returns that.
func (p Peer) Refuse(reason error) error { return errors.Join(reason, Welcome(p.Socket, reason)) }

// Accept lets the peer in. If it has left, the connection is closed already.
func (p Peer) Accept(sendLimit int) *Conn {
	conn := NewConn(p.Socket, sendLimit)
	if Welcome(p.Socket, nil) != nil || p.Socket.SetDeadline(time.Time{}) != nil {
		conn.Close()
	}
	return conn
}

func writeJSON(w io.Writer, value any) error {
	frame, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return WriteFrame(w, frame, maxHello)
}

func readJSON(r io.Reader, value any) error {
	frame, err := ReadFrame(r, maxHello)
	if err != nil {
		return err
	}
	return json.Unmarshal(frame, value)
}
