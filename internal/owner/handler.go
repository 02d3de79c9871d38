package owner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/remote"
	"bridge/internal/remote/account"
	"bridge/internal/wire"
)

// arguments is the body of every owner request. Each method reads only its own fields.
type arguments struct {
	ID         string           `json:"id,omitempty"`
	Offer      string           `json:"offer,omitempty"`
	Values     map[string]any   `json:"values,omitempty"`
	Step       lease.Step       `json:"step,omitempty"`
	Query      audit.Query      `json:"query,omitzero"`
	Attachment lease.Attachment `json:"attachment,omitzero"`

	Foreground remote.ForegroundRequest `json:"foreground,omitzero"`
	Pairing    remote.PairRequest       `json:"pairing,omitzero"`
	FullAccess bool                     `json:"fullAccess,omitempty"`
}

// ReportWaiting tells a request's sender about each prompt that it starts to wait on, without the details.
func ReportWaiting(ctx context.Context, request *wire.Request) context.Context {
	return gate.OnWaiting(ctx, func(prompt gate.Prompt) {
		_ = request.Progress(gate.Prompt{ID: prompt.ID, Summary: prompt.Summary, Expires: prompt.Expires})
	})
}

// Handler offers an API to a Client.
func Handler(api API) wire.Handler {
	return func(ctx context.Context, request *wire.Request) (any, error) {
		var args arguments
		if request.IsNotice() || len(request.Body) > 0 && json.Unmarshal(request.Body, &args) != nil {
			return nil, errors.New(`the request is malformed; use the "bridge" command`)
		}
		ctx = ReportWaiting(ctx, request)
		switch request.Method {
		case "state":
			return api.State(ctx)
		case "watch":
			return nil, api.Watch(ctx, func(state State) { _ = request.Progress(state) })
		case "logs":
			return api.Logs(ctx, args.Query)
		case "metrics":
			return api.Metrics(ctx)
		case "window":
			return nil, api.OpenWindow(ctx)
		case "pause":
			return nil, api.Pause(ctx)
		case "resume":
			return nil, api.Resume(ctx)
		case "stop":
			return nil, api.Stop(ctx)
		case "approve":
			return nil, api.Approve(ctx, args.ID, args.Offer)
		case "answer":
			return nil, api.Answer(ctx, args.ID, args.Values)
		case "deny":
			return nil, api.Deny(ctx, args.ID)
		case "revoke":
			return nil, api.Revoke(ctx, args.ID)
		case "jobs":
			return api.Jobs(ctx)
		case "cancel-job":
			return nil, api.CancelJob(ctx, args.ID)
		case "chats":
			return api.Chats(ctx)
		case "chat-setup":
			return api.SetUpChat(ctx, ChatSetup{Channel: args.ID, Settings: args.Values})
		case "chat-test":
			return nil, api.TestChat(ctx, args.ID)
		case "chat-off":
			return nil, api.TurnOffChat(ctx, args.ID)
		case "tabs":
			return api.Tabs(ctx)
		case "attach":
			return api.Attach(ctx, args.Attachment)
		case "steer":
			return nil, api.Steer(ctx, args.ID, args.Step)
		case "dashboard":
			return api.OpenDashboard(ctx)
		case "workspace":
			return api.Workspace(ctx)
		case "foreground":
			return nil, api.Foreground(ctx, args.Foreground, showTo[remote.Opening](request))
		case "pair":
			return nil, api.Pair(ctx, args.Pairing, showTo[account.Code](request))
		case "unpair":
			return nil, api.Unpair(ctx)
		case "access":
			return nil, api.SetFullAccess(ctx, args.FullAccess)
		case "permissions":
			return api.Permissions(ctx)
		case "request_permission":
			return nil, api.RequestPermission(ctx, args.ID)
		}
		return nil, fmt.Errorf("the service has no command %.40q; restart Bridge so that it is the same version as this program", request.Method)
	}
}
