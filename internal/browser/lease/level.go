package lease

import (
	"fmt"
	"slices"
)

// Level is how much an agent may do in a lease's tabs. Each level allows all that those below it do.
type Level int

// The levels.
const (
	Read Level = iota
	AskEachStep
	Browse
	Edit
)

var levelNames = []string{Read: "read", AskEachStep: "ask-each-step", Browse: "browse", Edit: "edit"}

var levelDescriptions = []string{
	Read:        "",
	AskEachStep: " Type and scroll. Each click asks you.",
	Browse:      " Type, scroll and make routine clicks. Submitting, sending, paying and deleting still ask you.",
	Edit:        " Click, type and make ordinary changes. Submitting, sending, paying and deleting still ask you.",
}

// LevelOf returns the level that the owner's options "interact" and "routine clicks" stand for.
func LevelOf(interact, routineClicks bool) Level {
	switch {
	case routineClicks:
		return Browse
	case interact:
		return AskEachStep
	}
	return Read
}

// MarshalText gives the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(levelNames[l]), nil }

// UnmarshalText reads a level's name.
func (l *Level) UnmarshalText(name []byte) error {
	i := slices.Index(levelNames, string(name))
	if i < 0 {
		return fmt.Errorf("there is no level %.40q; choose one of %q", name, levelNames)
	}
	*l = Level(i)
	return nil
}

// Rights are what a lease allows.
type Rights struct {
	Level Level `json:"level"`
	// Logs allows console and network inspection.
	Logs bool `json:"logs"`
}

// With returns the rights that allow all that either does.
func (r Rights) With(more Rights) Rights {
	return Rights{Level: max(r.Level, more.Level), Logs: r.Logs || more.Logs}
}

// Describe says in plain words what a holder of these rights can do.
func (r Rights) Describe() string {
	text := "Read the page, with secrets hidden." + levelDescriptions[r.Level]
	if r.Logs {
		text += " Read its console and network log."
	}
	return text
}
