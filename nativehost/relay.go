package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"bridge/internal/platform"
	"bridge/internal/timing"
	"bridge/internal/wire"
)

const (
	// A service that has just gone is likely to be restarting, so the first redials are quick.
	firstRedial, slowestRedial = 20 * time.Millisecond, 250 * time.Millisecond

	greetTimeout = 5 * time.Second
	bufferSize   = 64 << 10
)

// relay joins the browser's port to the service of home, until either end closes.
// It serves one link only: the extension starts a new host for the next, and so knows that it was cut off.
func relay(fromBrowser io.Reader, toBrowser io.Writer, home string) error {
	ctx, end := context.WithCancelCause(context.Background())
	defer end(nil)
	browser := bufio.NewReaderSize(fromBrowser, bufferSize)
	linked := make(chan net.Conn, 1)
	go func() {
		// The extension is silent until the service has spoken, so this sees the port close meanwhile.
		if _, err := browser.Peek(1); err != nil {
			end(err)
			return
		}
		select {
		case service := <-linked:
			end(copyFrames(service, browser, wire.MaxFrame))
		case <-time.After(greetTimeout):
			end(errors.New(`the extension spoke before any service had; load the one from "bridge browser extension"`))
		}
	}()
	go func() {
		service, err := awaitService(ctx, home)
		if err != nil {
			end(err)
			return
		}
		context.AfterFunc(ctx, func() { _ = service.Close() })
		linked <- service
		end(copyFrames(toBrowser, bufio.NewReaderSize(service, bufferSize), wire.MaxToBrowser))
	}()
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func copyFrames(to io.Writer, from io.Reader, limit int) error {
	for {
		frame, err := wire.ReadFrame(from, limit)
		if err != nil {
			return err
		}
		if err := wire.WriteFrame(to, frame, limit); err != nil {
			return err
		}
	}
}

// awaitService redials while no service answers. The open port keeps the extension's worker
// alive meanwhile, so a Bridge that starts later finds the browser at once.
func awaitService(ctx context.Context, home string) (net.Conn, error) {
	for pause := firstRedial; ; pause = min(2*pause, slowestRedial) {
		service, err := greet(ctx, home)
		if err == nil {
			return service, nil
		}
		if _, refused := errors.AsType[*wire.Error](err); refused {
			return nil, fmt.Errorf("the service refused this host: %w", err)
		}
		if !timing.Sleep(ctx, pause) {
			return nil, context.Cause(ctx)
		}
	}
}

func greet(ctx context.Context, home string) (net.Conn, error) {
	service, err := platform.Dial(ctx, home)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, greetTimeout)
	defer cancel()
	return service, wire.Greet(ctx, service, wire.RoleBrowser, "")
}
