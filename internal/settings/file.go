package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"bridge/internal/store"
	"bridge/internal/textfile"
)

// Themes are the values of the theme setting.
var Themes = []string{"system", "light", "dark"}

// Preferences are the owner's preferences. None of them grants anything.
type Preferences struct {
	ApprovalTimeout time.Duration
	LeaseDuration   time.Duration
	Theme           string
	Notifications   bool
	KeepAwake       bool
	// ActivityDays is how long the audit record keeps an entry.
	ActivityDays int
	Route
	Browsing
}

// Defaults apply to whatever settings.toml leaves out.
var Defaults = Preferences{ApprovalTimeout: 5 * time.Minute, LeaseDuration: 30 * time.Minute, Theme: "system", Notifications: true, KeepAwake: true}

// File is settings.toml. People edit it while Bridge runs, so each Load looks for a change.
type File struct {
	path string

	mu       sync.Mutex
	read     fs.FileInfo
	settings Preferences
	err      error
}

// NewFile returns a state folder's settings file, which need not exist.
func NewFile(home store.Home) *File { return &File{path: home.SettingsPath()} }

// Path is where the file lives.
func (f *File) Path() string { return f.path }

// Load returns the current settings. If the file is faulty it returns the defaults and the fault.
func (f *File) Load() (Preferences, error) {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return Defaults, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil || f.read == nil || !os.SameFile(info, f.read) || !info.ModTime().Equal(f.read.ModTime()) || info.Size() != f.read.Size() {
		f.read = info
		if f.settings, f.err = readSettings(f.path); f.err != nil {
			f.settings, f.err = Defaults, fmt.Errorf("%s: %w; correct the file or delete it", f.path, f.err)
		}
	}
	return f.settings, f.err
}

type settingsText struct {
	ApprovalTimeout string `toml:"approval_timeout"`
	LeaseDuration   string `toml:"lease_duration"`
	Theme           string `toml:"theme"`
	Notifications   bool   `toml:"notifications"`
	KeepAwake       bool   `toml:"keep_awake"`
	KeepActivity    string `toml:"keep_activity"`
	Route
	Browsing
}

func (s Preferences) text() settingsText {
	return settingsText{s.ApprovalTimeout.String(), s.LeaseDuration.String(), s.Theme, s.Notifications, s.KeepAwake, spellDays(s.ActivityDays), s.Route, s.Browsing}
}

func readSettings(path string) (Preferences, error) {
	content, err := textfile.ReadFile(path)
	if err != nil {
		return Preferences{}, err
	}
	return parseSettings(content)
}

func parseSettings(content []byte) (Preferences, error) {
	text := Defaults.text()
	if err := toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&text); err != nil {
		return Preferences{}, ExplainTOML(err)
	}
	return text.parse()
}

// ExplainTOML words a TOML error for a person, with its line.
func ExplainTOML(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: there is no setting %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		// The library would name a Go type here.
		if strings.Contains(malformed.Error(), "cannot decode TOML") {
			return fmt.Errorf("line %d: the value is of the wrong kind; text takes quotes, and numbers, true and false take none", line)
		}
		// The library would name the first byte of such a character, as if that were one.
		if regexp.MustCompile(`U\+00[C-F]`).MatchString(malformed.Error()) {
			return fmt.Errorf("line %d: a character such as a curly quote or a no-break space stands outside straight quotes", line)
		}
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(malformed.Error(), "toml: "))
	}
	return err
}

func (t settingsText) parse() (Preferences, error) {
	settings := Preferences{Theme: strings.ToLower(strings.TrimSpace(t.Theme)), Notifications: t.Notifications, KeepAwake: t.KeepAwake}
	if !slices.Contains(Themes, settings.Theme) {
		return settings, fmt.Errorf("theme is %q, not one of %s", t.Theme, strings.Join(Themes, ", "))
	}
	var err error
	if settings.Route, err = t.Route.parse(); err != nil {
		return settings, err
	}
	if settings.Browsing, err = t.Browsing.parse(); err != nil {
		return settings, err
	}
	if settings.ActivityDays, err = parseDays(t.KeepActivity); err != nil {
		return settings, err
	}
	if settings.ApprovalTimeout, err = parseDuration("approval_timeout", t.ApprovalTimeout, time.Hour); err != nil {
		return settings, err
	}
	// Editing a file must not widen access, so a lease can only be made shorter here.
	settings.LeaseDuration, err = parseDuration("lease_duration", t.LeaseDuration, Defaults.LeaseDuration)
	return settings, err
}

func parseDuration(name, text string, longest time.Duration) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || duration < time.Second || duration > longest {
		return 0, fmt.Errorf(`%s is %q, not a time from "1s" to "%.0fm"`, name, text, longest.Minutes())
	}
	return duration, nil
}
