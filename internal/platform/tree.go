package platform

import (
	"os/exec"
	"strings"
)

const markPrefix, markSuffix = "BRIDGE_TREE_", "=1"

// SweepCommand is the subcommand of "bridge" that calls KillDetached with each of its arguments.
const SweepCommand = "sweep"

// Mark is the environment entry by which KillDetached finds the processes of a name.
func Mark(name string) string { return markPrefix + strings.ReplaceAll(name, "-", "") + markSuffix }

// Tree is a started command together with every process that descends from it.
type Tree struct {
	cmd *exec.Cmd
	group
}

// StartTree starts cmd so that Kill can reach all that it starts. The command gets no terminal,
// and ChildEnv unless it has an environment. Wait on the tree, not on cmd. If this process dies first, so does the tree.
func StartTree(cmd *exec.Cmd) (*Tree, error) { return startTree(cmd, nil) }

// Family keeps hold of what many commands leave running after they exit, at no cost per command.
type Family struct{ group }

// NewFamily returns a family with no members.
func NewFamily() (*Family, error) {
	members, err := newGroup()
	return &Family{members}, err
}

// Start is StartTree for a command that the family's Kill reaches too.
func (f *Family) Start(cmd *exec.Cmd) (*Tree, error) { return startTree(cmd, f) }

func startTree(cmd *exec.Cmd, family *Family) (*Tree, error) {
	if cmd.Env == nil {
		cmd.Env = ChildEnv()
	}
	members, err := newGroup()
	if err != nil {
		return nil, err
	}
	tree := &Tree{cmd, members}
	if err := tree.start(family); err != nil {
		return nil, err
	}
	return tree, nil
}
