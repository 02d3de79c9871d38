package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"bridge/internal/store"
)

// HarnessVariable pins the default agent.
const HarnessVariable = "AGENT_BRIDGE_HARNESS"

const fileVariable = "AGENT_BRIDGE_CONFIG_FILE"

type saved struct {
	ActiveHarness string           `json:"activeHarness,omitempty"`
	Sections      map[string]entry `json:"harnesses,omitempty"`
}

type entry struct {
	Values Values `json:"values"`
}

// Store holds one state folder's saved settings.
type Store struct {
	home                store.Home
	harnesses, channels *store.Document[saved]
	changed             func()
}

// NewStore opens the settings. changed, which may be nil, is called after each save and must not block.
func NewStore(home store.Home, db *store.DB, changed func()) *Store {
	if changed == nil {
		changed = func() {}
	}
	return &Store{
		home: home, changed: changed,
		harnesses: store.NewDocument[saved](db, "harness settings", environment(fileVariable)),
		channels:  store.NewDocument[saved](db, "channel settings", ""),
	}
}

// Resolved are the settings of one section at one moment.
type Resolved struct {
	// Values are typed and checked, and hold no secret.
	Values Values
	// Saved are the values that the owner saved, without defaults and environment.
	Saved Values
	// Secrets are the secret settings that are set.
	Secrets map[string]string
	// Pinned names, for each setting that the environment sets, the variable that does.
	Pinned map[string]string
}

// Resolve reads a section's settings afresh. If one is wrong or missing, the error names it,
// and the settings still hold what was found, for a form to show.
func (s *Store) Resolve(ctx context.Context, section Section) (Resolved, error) {
	return s.Preview(ctx, section, nil)
}

// Preview is what Resolve would return once changes, which have been through Check, were saved.
func (s *Store) Preview(ctx context.Context, section Section, changes Values) (Resolved, error) {
	all, err := s.document(section).Read()
	resolved := Resolved{Saved: all.Sections[section.ID].Values, Pinned: section.Pinned()}
	given := Values{}
	for _, layer := range []Values{resolved.Saved, changes, section.Environment()} {
		maps.Copy(given, layer)
	}
	for _, f := range section.Fields {
		if _, changed := changes[f.Key]; !f.Secret || changed || resolved.Pinned[f.Key] != "" {
			continue
		}
		if secret, failure := s.home.Secrets().Get(ctx, secretName(section, f.Key)); failure == nil {
			given[f.Key] = secret
		} else if !errors.Is(failure, store.ErrNoSecret) {
			err = failure
		}
	}
	complete, failure := section.Complete(given)
	resolved.Values, resolved.Secrets = given, section.TakeSecrets(given)
	if failure == nil {
		section.TakeSecrets(complete)
		resolved.Values = complete
	}
	return resolved, cmp.Or(err, failure)
}

// Save stores the given settings and leaves the others. A blank unsets one, and a key that the section
// lacks is dropped. If any is wrong or pinned, nothing is saved and the error joins one error for each.
func (s *Store) Save(ctx context.Context, section Section, changes Values) error {
	checked, err := section.Check(changes)
	if err != nil {
		return err
	}
	defer s.changed()
	for key, secret := range section.TakeSecrets(checked) {
		if secret == "" {
			err = s.home.Secrets().Delete(ctx, secretName(section, key))
		} else {
			err = s.home.Secrets().Set(ctx, secretName(section, key), secret)
		}
		if err != nil {
			return err
		}
	}
	return s.document(section).Update(func(all *saved) {
		values := Values{}
		maps.Copy(values, all.Sections[section.ID].Values)
		maps.Copy(values, checked)
		maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
		if all.Sections == nil {
			all.Sections = map[string]entry{}
		}
		all.Sections[section.ID] = entry{values}
	})
}

// ChosenAgent is the id of the agent that the owner chose, or empty, and whether the environment pins it.
func (s *Store) ChosenAgent() (id string, pinned bool, err error) {
	if id = environment(HarnessVariable); id != "" {
		return id, true, nil
	}
	all, err := s.harnesses.Read()
	return all.ActiveHarness, false, err
}

// SetActiveHarness chooses the harness of the next turn. The caller checks that it exists.
func (s *Store) SetActiveHarness(id string) error {
	if environment(HarnessVariable) != "" {
		return fmt.Errorf("the harness is set by %s; change it there", HarnessVariable)
	}
	defer s.changed()
	return s.harnesses.Update(func(all *saved) { all.ActiveHarness = id })
}

func (s *Store) document(section Section) *store.Document[saved] {
	if section.Kind == Channel {
		return s.channels
	}
	return s.harnesses
}

func secretName(section Section, key string) string {
	return section.Kind + " " + section.ID + " " + key
}
