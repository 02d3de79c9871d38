package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/agent/program"
	"bridge/internal/settings"
)

// service is an agent behind HTTP.
type service struct{ manifest agent.Manifest }

// HTTP is the harness for a service that has no manifest. Its address is the setting "url".
func HTTP() agent.Harness {
	manifest := agent.Builtin("http", "HTTP service", agent.Capabilities{Streaming: true, Resume: true},
		settings.Field{Key: "url", Title: "Address", Description: "Bridge posts each run to this address, with /runs added."})
	manifest.Kind, manifest.Entry = agent.HTTP, ""
	return service{manifest}
}

func (s service) Manifest() agent.Manifest { return s.manifest }

func isAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

func (s service) address(config agent.Config) string {
	return cmp.Or(config.String("url"), s.manifest.URL)
}

// Probe sends nothing, since the wire has no route but the one that starts a run.
func (s service) Probe(_ context.Context, config agent.Config) agent.Availability {
	if !isAddress(s.address(config)) {
		return agent.Found(agent.NotInstalled, `Give its http or https address as the setting "url".`)
	}
	return agent.Found(agent.Ready, "It has an address, which was not tried.")
}

func (s service) Run(ctx context.Context, turn *agent.Turn) error {
	address := s.address(turn.Config)
	if !isAddress(address) {
		return agent.Fail(agent.Unavailable, `%s needs an http or https address as the setting "url"`, turn.Name)
	}
	delete(turn.Config, "url")
	request := runRequest(turn)
	// A service has no environment through which its secret settings could reach it.
	if len(turn.Env) > 0 {
		request["env"] = turn.Env
	}
	response, err := post(ctx, address, "runs", request)
	if err != nil {
		failure := agent.Fail(agent.ProcessError, "%s did not take the run: %v; check that it is up at that address", turn.Name, err)
		turn.Warn(failure.Reason)
		return failure
	}
	defer response.Body.Close()

	ctx, cancel := context.WithCancel(ctx)
	r := &relay{turn: turn, reply: func(route string, decision program.Object) {
		if sent, err := post(ctx, address, route, decision); err == nil {
			_ = sent.Body.Close()
		} else if ctx.Err() == nil {
			turn.Stop(agent.Fail(agent.ProcessError, "%s did not take the answer to its request: %v", turn.Name, err))
		}
	}}
	defer cancel()
	over, err := program.ReadFrames(turn, response.Body, r.handle)
	if err == nil && !over {
		err = agent.Fail(agent.MissingCompletion, "%s closed its stream before it finished the turn", turn.Name)
	}
	return cmp.Or(r.failed, err)
}

// post follows no redirect, so a prompt goes only where the owner said. Its errors leave out the address, which may hold a key.
func post(ctx context.Context, address, route string, body any) (*http.Response, error) {
	address, _ = url.JoinPath(address, route)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(program.JSON(body)))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/x-ndjson")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if response.StatusCode/100 != 2 {
		_ = response.Body.Close()
		return nil, fmt.Errorf("it answered %s", response.Status)
	}
	return response, nil
}
