package dashboard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/agent"
	"bridge/internal/gate"
	"bridge/internal/mask"
	"bridge/internal/settings"
)

// The kinds of section. A harness may have the id of a channel.
const (
	channelKind = "channel"
	harnessKind = "harness"
)

// section is one page of the dashboard.
type section struct {
	settings.Section
	// Manifest describes the section to scripts.
	Manifest agent.Manifest
	Kind     string
	// On and Off are both false for a section that is not one channel's.
	On, Off bool
}

// catalog is every section, read afresh for each request.
type catalog struct {
	Channels, Harnesses []section
	// Active is the id of the agent that the owner chose, if any.
	Active       string
	ActivePinned bool
	// Faults name what could not be read.
	Faults []string
}

func (d *Dashboard) catalog() (c catalog) {
	for _, s := range d.host.Channels {
		on := d.host.IsOn(s.ID)
		manifest := agent.Builtin(s.ID, s.Name, agent.Capabilities{}, s.Fields...)
		manifest.Kind, manifest.Entry = s.Kind, ""
		c.Channels = append(c.Channels, section{Section: s, Manifest: manifest, Kind: channelKind, On: on, Off: !on && s.ID != settings.ChatID})
	}
	registry, err := d.host.Harnesses()
	c.Faults = lines(err)
	for _, harness := range registry {
		c.Harnesses = append(c.Harnesses, section{Section: harness.Manifest().Section(), Manifest: harness.Manifest(), Kind: harnessKind})
	}
	c.Active, c.ActivePinned, err = d.host.Config.ChosenAgent()
	c.Faults = append(c.Faults, lines(err)...)
	if harness, err := registry.Get(c.Active); err == nil {
		c.Active = harness.Manifest().ID
	}
	return c
}

var errNoSection = errors.New("there is no")

func (c catalog) find(kind, id string) (section, error) {
	for _, s := range slices.Concat(c.Channels, c.Harnesses) {
		if s.Kind == kind && s.ID == id {
			return s, nil
		}
	}
	return section{}, fmt.Errorf("%w %.20s %.80q", errNoSection, kind, id)
}

func lines(err error) []string {
	if err == nil {
		return nil
	}
	return strings.Split(err.Error(), "\n")
}

// save records and stores those of the changes that the section has a field for.
func (d *Dashboard) save(ctx context.Context, s section, changes settings.Values) error {
	known := settings.Values{}
	var summary []string
	for _, f := range fieldsOf(s.Section) {
		value, changed := changes[f.Key]
		switch shown := strings.TrimSpace(text(value)); {
		case !changed:
			continue
		case shown == "":
			summary = append(summary, f.Key+" unset")
		case f.Secret:
			summary = append(summary, f.Key+" set")
		default:
			summary = append(summary, fmt.Sprintf("%.300s", mask.Text(f.Key+" = "+shown)))
		}
		known[f.Key] = value
	}
	if _, err := s.Check(known); err != nil || len(known) == 0 {
		return err
	}
	return d.host.Widen(ctx, gate.Widening{
		Action: "settings", Target: s.ID, Summary: fmt.Sprintf("Change the settings of %s: %s", s.Name, strings.Join(summary, ", ")),
		Run: func(ctx context.Context) error { return d.host.Config.Save(ctx, s.Section, known) },
	})
}

func (d *Dashboard) use(ctx context.Context, s section) error {
	return d.host.Widen(ctx, gate.Widening{
		Action: "settings", Target: s.ID, Summary: "Make " + s.Name + " the default agent",
		Run: func(context.Context) error { return d.host.Config.SetActiveHarness(s.ID) },
	})
}

func (d *Dashboard) statusLine() string {
	if d.host.Paused() {
		return "Bridge is paused"
	}
	return "Bridge is running"
}
