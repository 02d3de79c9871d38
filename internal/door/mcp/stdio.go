package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bridge/internal/gate"
	"bridge/internal/platform"
	"bridge/internal/store"
)

const maxLine = 16 << 20

// ServeStdio serves one MCP client on standard input and output, until it leaves or ctx ends.
// key is what it presents to the service, and may be empty.
func ServeStdio(ctx context.Context, home store.Home, key string, actions []gate.Action, version string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dial := func(ctx context.Context) (net.Conn, error) { return platform.Dial(ctx, string(home)) }
	service := newServiceClient(ctx, dial, key)
	return serveLines(ctx, NewServer(ctx, service, actions, version), os.Stdin, os.Stdout)
}

// serveLines needs an out that keeps concurrent writes apart, as a file or a pipe does.
func serveLines(ctx context.Context, server *sdk.Server, in io.Reader, out io.WriteCloser) error {
	messages, accepted := io.Pipe()
	go func() { accepted.CloseWithError(filterLines(in, accepted, out)) }()
	// A closing server waits for its requests, and the end of its input is what cancels them.
	defer context.AfterFunc(ctx, func() { _ = accepted.Close() })()
	err := server.Run(context.WithoutCancel(ctx), &sdk.IOTransport{Reader: messages, Writer: out, MaxLineLength: -1})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// filterLines passes on the lines that are JSON-RPC messages, and answers the others itself:
// the SDK would end the session on the first of them, and with it the caller's leases.
func filterLines(in io.Reader, accepted, replies io.Writer) error {
	lines := bufio.NewReader(in)
	for {
		line, tooLong, readErr := readLine(lines)
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		var err error
		if tooLong {
			err = refuse(replies, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is longer than %d MiB; send less at once", maxLine>>20))
		} else if len(line) > 0 {
			err = filterLine(line, accepted, replies)
		}
		if err := errors.Join(err, readErr); err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

func filterLine(line []byte, accepted, replies io.Writer) error {
	if !json.Valid(line) {
		return refuse(replies, jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message a line")
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return refuse(replies, jsonrpc.CodeInvalidRequest,
			`the line is not a JSON-RPC message; send one object a line, with "jsonrpc":"2.0" and a method`)
	}
	_, err := accepted.Write(append(line, '\n'))
	return err
}

// readLine reads to the end of a line, but keeps none of one that is too long.
func readLine(lines *bufio.Reader) (line []byte, tooLong bool, err error) {
	for {
		part, more, err := lines.ReadLine()
		if tooLong = tooLong || len(line)+len(part) > maxLine; tooLong {
			line = nil
		} else {
			line = append(line, part...)
		}
		if !more {
			return line, tooLong, err
		}
	}
}

func refuse(replies io.Writer, code int64, message string) error {
	return json.NewEncoder(replies).Encode(map[string]any{
		"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: code, Message: message},
	})
}
