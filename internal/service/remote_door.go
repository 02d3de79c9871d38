package service

import (
	"context"
	"encoding/json"

	"bridge/internal/door/httpapi"
	"bridge/internal/gate"
	"bridge/internal/version"
)

// openRemoteDoor serves the HTTP API and MCP as one caller, until the door or the service is closed.
func (s *Service) openRemoteDoor(caller *gate.Caller, token string, port int, publicHost func() string) (*httpapi.Server, error) {
	door, err := httpapi.Listen(httpapi.Options{
		Port: port, Token: token, PublicHost: publicHost,
		Backend: callerBackend{s.gate, caller}, Actions: s.actions(), Version: version.Number,
	})
	if err != nil {
		return nil, err
	}
	s.connections.Go(func() {
		select {
		case <-s.ctx.Done():
		case <-door.Done():
		}
		_ = door.Close()
	})
	return door, nil
}

// callerBackend takes the calls of a door inside this process to the gate.
type callerBackend struct {
	gate   *gate.Gate
	caller *gate.Caller
}

func (b callerBackend) Call(ctx context.Context, action string, input json.RawMessage, report func(gate.Progress)) (gate.Result, error) {
	return b.gate.Call(gate.OnProgress(ctx, report), b.caller, action, input)
}
