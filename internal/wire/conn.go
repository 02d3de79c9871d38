package wire

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	writeTimeout = 10 * time.Second
	maxInFlight  = 256

	methodCancel   = "$cancel"
	methodProgress = "$progress"
	methodFault    = "$fault"
)

// ErrClosed means that the connection dropped. A call that was under way may or may not have run.
var ErrClosed = errors.New("the connection closed")

// message is a request (id and method), a notice (method alone) or a reply (id alone).
type message[Body any] struct {
	ID     string `json:"id,omitempty"`
	Method string `json:"method,omitempty"`
	Body   Body   `json:"body,omitempty"`
	Error  *Error `json:"error,omitempty"`
}

// Request is a request or notice from the other end.
type Request struct {
	Method string
	Body   json.RawMessage
	id     string
	conn   *Conn
}

// IsNotice reports whether the sender expects no answer. A notice's handler runs on the read loop.
func (r *Request) IsNotice() bool { return r.id == "" }

// Progress sends an interim report to whoever made the request.
func (r *Request) Progress(report any) error {
	return r.conn.send(message[any]{ID: r.id, Method: methodProgress, Body: report})
}

// Handler answers the other end. Requests run concurrently, and their context ends when the sender
// gives up. Notices run in order on the read loop, so they must not block or call back.
type Handler func(ctx context.Context, request *Request) (any, error)

type outgoing struct {
	reply    chan message[json.RawMessage]
	progress func(json.RawMessage)
}

// Conn is a two-way connection on which either end may call the other.
type Conn struct {
	socket    net.Conn
	sendLimit int
	ctx       context.Context
	end       context.CancelCauseFunc
	// idPrefix keeps ids unique across reconnects, which lets the extension spot a repeated command.
	idPrefix string
	lastID   atomic.Uint64

	handlers sync.WaitGroup
	writing  sync.Mutex
	mu       sync.Mutex
	outgoing map[string]outgoing
	incoming map[string]context.CancelFunc
}

// NewConn wraps a greeted socket. Nothing is read until Serve runs.
func NewConn(socket net.Conn, sendLimit int) *Conn {
	ctx, end := context.WithCancelCause(context.Background())
	return &Conn{
		socket: socket, sendLimit: sendLimit, ctx: ctx, end: end, idPrefix: rand.Text()[:10] + "-",
		outgoing: map[string]outgoing{}, incoming: map[string]context.CancelFunc{},
	}
}

// Context ends when the connection does. Its cause wraps ErrClosed.
func (c *Conn) Context() context.Context { return c.ctx }

// Close drops the connection.
func (c *Conn) Close() { c.closeWith(ErrClosed) }

func (c *Conn) closeWith(cause error) {
	c.end(cause)
	_ = c.socket.Close()
}

// Call sends a request and decodes its answer into reply, which may be nil.
// The other end's own failure is an *Error.
func (c *Conn) Call(ctx context.Context, method string, body, reply any) error {
	return c.Stream(ctx, method, body, reply, nil)
}

// Stream is Call with interim reports. progress runs on the read loop.
func (c *Conn) Stream(ctx context.Context, method string, body, reply any, progress func(json.RawMessage)) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	id := c.idPrefix + strconv.FormatUint(c.lastID.Add(1), 36)
	call := outgoing{reply: make(chan message[json.RawMessage], 1), progress: progress}
	c.mu.Lock()
	c.outgoing[id] = call
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		delete(c.outgoing, id)
		c.mu.Unlock()
	}()
	if err := c.send(message[any]{ID: id, Method: method, Body: body}); err != nil {
		return err
	}
	select {
	case answer := <-call.reply:
		return decodeReply(answer, reply)
	case <-ctx.Done():
		go func() { _ = c.send(message[any]{ID: id, Method: methodCancel}) }()
		return context.Cause(ctx)
	case <-c.ctx.Done():
		if len(call.reply) > 0 {
			return decodeReply(<-call.reply, reply)
		}
		return context.Cause(c.ctx)
	}
}

func decodeReply(answer message[json.RawMessage], reply any) error {
	if answer.Error != nil {
		return answer.Error
	}
	if reply == nil || len(answer.Body) == 0 {
		return nil
	}
	if err := json.Unmarshal(answer.Body, reply); err != nil {
		return fmt.Errorf("the reply is malformed: %w; run \"bridge doctor\"", err)
	}
	return nil
}

// Notify sends a notice, which gets no answer.
func (c *Conn) Notify(method string, body any) error {
	return c.send(message[any]{Method: method, Body: body})
}

func (c *Conn) send(m message[any]) error {
	frame, err := json.Marshal(m)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	err = WriteFrame(c.socket, frame, c.sendLimit)
	if err != nil && !errors.Is(err, ErrTooLarge) {
		c.Close()
		return context.Cause(c.ctx)
	}
	return err
}

// Serve reads until the connection drops, and returns why once every handler has returned. A frame that breaks
// the protocol is answered with the reason and drops this connection alone. handle may be nil.
func (c *Conn) Serve(handle Handler) error {
	defer c.handlers.Wait()
	reader := bufio.NewReaderSize(c.socket, 64<<10)
	for c.ctx.Err() == nil {
		frame, err := ReadFrame(reader, MaxFrame)
		if err != nil && !errors.Is(err, ErrTooLarge) {
			c.Close()
			break
		}
		if err == nil {
			err = c.receive(frame, handle)
		}
		if err != nil {
			_ = c.send(message[any]{Method: methodFault, Error: asError(err)})
			c.closeWith(fmt.Errorf("%w: %w", ErrClosed, err))
		}
	}
	return context.Cause(c.ctx)
}

func (c *Conn) receive(frame []byte, handle Handler) error {
	var m message[json.RawMessage]
	if err := json.Unmarshal(frame, &m); err != nil || m.ID == "" && m.Method == "" {
		return errors.New("a message is malformed: it must be a JSON object with an id or a method; connect again")
	}
	c.mu.Lock()
	call, awaited := c.outgoing[m.ID]
	cancel, running := c.incoming[m.ID]
	if m.Method == "" {
		delete(c.outgoing, m.ID)
	}
	c.mu.Unlock()

	// Replies, reports and cancels for calls that have ended are late, not wrong.
	switch m.Method {
	case "":
		if awaited {
			call.reply <- m
		}
	case methodProgress:
		if call.progress != nil {
			call.progress(m.Body)
		}
	case methodCancel:
		if running {
			cancel()
		}
	case methodFault:
		c.closeWith(fmt.Errorf("%w: %w", ErrClosed, cmp.Or(m.Error, &Error{Message: "the other end gave no reason"})))
	default:
		if running {
			return fmt.Errorf("request id %.40q is still in use; connect again and give each request its own id", m.ID)
		}
		if handle != nil {
			c.dispatch(&Request{Method: m.Method, Body: m.Body, id: m.ID, conn: c}, handle)
		}
	}
	return nil
}

func (c *Conn) dispatch(request *Request, handle Handler) {
	if request.IsNotice() {
		_, _ = handle(c.ctx, request)
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	c.mu.Lock()
	busy := len(c.incoming) >= maxInFlight
	if !busy {
		c.incoming[request.id] = cancel
	}
	c.mu.Unlock()
	if busy {
		cancel()
		c.reply(request.id, nil, fmt.Errorf("%d requests are already under way; wait for one to finish", maxInFlight))
		return
	}
	c.handlers.Go(func() {
		defer cancel()
		result, err := handle(ctx, request)
		c.mu.Lock()
		delete(c.incoming, request.id)
		c.mu.Unlock()
		c.reply(request.id, result, err)
	})
}

func (c *Conn) reply(id string, result any, failure error) {
	if failure == nil {
		if failure = c.send(message[any]{ID: id, Body: result}); failure == nil {
			return
		}
	}
	_ = c.send(message[any]{ID: id, Error: asError(failure)})
}
