package lease

import (
	"fmt"
	"slices"
)

// Level is how much an agent may do on one of a lease's sites. Each level allows all that those below it do.
type Level int

// The levels.
const (
	Read Level = iota
	AskEachStep
	Browse
	Edit
)

// Levels lists the levels, lowest first.
var Levels = []Level{Read, AskEachStep, Browse, Edit}

// levelNames are stored in grants, so they never change.
var levelNames = []string{Read: "read", AskEachStep: "ask-each-step", Browse: "browse", Edit: "edit"}

var levelWords = []struct{ label, meaning string }{
	Read:        {"Read", "Read the page, with secrets hidden."},
	AskEachStep: {"Ask each step", "Read the page. Type and scroll. Each click asks you, and so does each key and address."},
	Browse:      {"Browse", "Read, type, click and navigate. Each change to your data asks you, as do sending, paying and deleting."},
	Edit:        {"Edit", "Read, type, click, navigate and make ordinary changes. Submitting, sending, paying and deleting still ask you."},
}

// String gives the level's name as the owner sees it.
func (l Level) String() string { return levelWords[l].label }

// MarshalText gives the level's name for programs.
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

// Rights are what a lease allows on one site.
type Rights struct {
	Level Level `json:"level"`
	// Logs allows console and network inspection, on all of the lease's sites.
	Logs bool `json:"logs"`
}

// With returns the rights that allow all that either does.
func (r Rights) With(more Rights) Rights {
	return Rights{Level: max(r.Level, more.Level), Logs: r.Logs || more.Logs}
}

// Describe says in plain words what a holder of these rights can do.
func (r Rights) Describe() string {
	text := levelWords[r.Level].meaning
	if r.Logs {
		text += " Read its console and network log."
	}
	return text
}
