package settings

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"bridge/internal/store"
)

// ChatID is the ID of Chat.
const ChatID = "chat"

// Chat describes the settings that all channels share.
func Chat() Section {
	return Section{Kind: Channel, ID: ChatID, Name: "Chat", Fields: []Field{
		{Key: "workspace", Title: "Workspace", Description: `The folder that chat runs work in. Blank means "workspace" in Bridge's state folder.`, Help: "It may not hold the state folder.", Variable: "AGENT_BRIDGE_WORKSPACE"},
		{Key: "approvalTimeoutMs", Title: "Time to answer (ms)", Description: "How long a chat run's question waits. Silence means no.", Help: "It is at most `approval_timeout`.", Default: 120_000, Variable: "AGENT_BRIDGE_APPROVAL_TIMEOUT_MS"},
		{Key: "progressMs", Title: "Time between progress edits (ms)", Description: "How often the message that shows a run's steps may change.", Default: 1200, Variable: "AGENT_BRIDGE_PROGRESS_MS"},
	}}
}

// Workspace is the absolute path of the folder that chat runs work in. It is made if it is missing.
func (s *Store) Workspace(ctx context.Context) (string, error) {
	resolved, err := s.Resolve(ctx, Chat())
	if err != nil {
		return "", err
	}
	folder, err := filepath.Abs(cmp.Or(resolved.Values.String("workspace"), s.home.Path("workspace")))
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("make the chat workspace: %w; choose another folder in the dashboard", err)
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return "", err
	}
	if home, _ := filepath.EvalSymlinks(string(s.home)); store.Home(folder).Holds(home) {
		return "", fmt.Errorf("the chat workspace %s holds Bridge's own state and keys; choose a folder that does not", folder)
	}
	return folder, nil
}
