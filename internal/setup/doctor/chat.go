package doctor

import (
	"context"
	"errors"

	"bridge/internal/owner"
)

// CheckChats adds a finding for each channel that is on. It goes over the network.
func CheckChats(ctx context.Context, api owner.API) (findings []Finding) {
	statuses, err := owner.Chats(ctx, api)
	if err != nil {
		return []Finding{failed("Chat", err, "restart Bridge")}
	}
	for _, status := range statuses {
		if check := status.Broken(); check != nil {
			findings = append(findings, failed(status.Name, errors.New(check.Detail), `run "bridge chat status"`))
		} else if status.On {
			findings = append(findings, passed(status.Name, "every link works"))
		}
	}
	return findings
}
