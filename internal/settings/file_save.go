package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"bridge/internal/store"
	"bridge/internal/textfile"
)

// Save stores the settings that differ from the file's, and keeps the rest of it, comments included.
// It leaves a faulty file alone, since its owner may be halfway through an edit.
func (f *File) Save(settings Preferences) error {
	settings, err := settings.text().parse()
	if err != nil {
		return err
	}
	current, err := f.Load()
	if err != nil {
		return err
	}
	content, err := textfile.ReadFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, before := string(content), current.assignments()
	for i, assignment := range settings.assignments() {
		if assignment != before[i] {
			text = assignment.applyTo(text)
		}
	}
	// An edit goes by lines, so a string of several lines can mislead it.
	edited, err := parseSettings([]byte(text))
	if err != nil || !slices.Equal(edited.assignments(), settings.assignments()) || edited.Route != current.Route || !reflect.DeepEqual(edited.Browsing, current.Browsing) {
		return fmt.Errorf("%s is laid out in a way that Bridge cannot edit safely; make the change in an editor", f.path)
	}
	return store.WriteFile(f.path, []byte(text))
}

type assignment struct{ key, value string }

func (s Preferences) assignments() []assignment {
	return []assignment{
		{"approval_timeout", quoteDuration(s.ApprovalTimeout)},
		{"lease_duration", quoteDuration(s.LeaseDuration)},
		{"theme", fmt.Sprintf("%q", s.Theme)},
		{"notifications", fmt.Sprint(s.Notifications)},
		{"keep_awake", fmt.Sprint(s.KeepAwake)},
		{"keep_activity", fmt.Sprintf("%q", spellDays(s.ActivityDays))},
	}
}

func quoteDuration(d time.Duration) string {
	if d%time.Minute == 0 {
		return fmt.Sprintf(`"%dm"`, d/time.Minute)
	}
	return fmt.Sprintf("%q", d)
}

func (a assignment) applyTo(text string) string {
	line := regexp.MustCompile(`(?im)^([ \t]*["']?` + a.key + `["']?[ \t]*=[ \t]*)[^#\r\n]*[^#\s]`)
	if line.MatchString(text) {
		return line.ReplaceAllString(text, "${1}"+a.value)
	}
	// Below a table's heading the key would belong to that table. The comments above the heading are the table's too.
	if table := regexp.MustCompile(`(?m)(^[ \t]*#.*\n)*^[ \t]*\[`).FindStringIndex(text); table != nil {
		return a.applyTo(text[:table[0]]) + text[table[0]:]
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + a.key + " = " + a.value + "\n"
}
