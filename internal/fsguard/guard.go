// Package fsguard decides which paths may be touched. File actions, uploads, agents and chat all ask it
// where a path leads, whether a folder's grant reaches it, and what to warn the owner of.
package fsguard

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Access is what would be done to a file.
type Access int

// The kinds of access.
const (
	Read Access = iota
	Write
)

// Guard knows the paths that no folder grant covers. A file need not exist to be guarded.
type Guard struct {
	user   string
	places func() []guardedPlace
	// Dotfile managers leave links in these folders, to files whose own names say nothing.
	linked [2]linkedPlaces
}

type guardedPlace struct {
	// folded is the place's path, through fold.
	folded string
	reason Reason
}

// New returns a guard for the person who runs this process.
func New() *Guard {
	user := Resolve(Expand("~"))
	g := &Guard{user: user, places: sync.OnceValue(configuredPlaces)}
	g.linked[0].folder, g.linked[1].folder = user, filepath.Join(user, ".config")
	return g
}

// Covers reports whether a grant of folder reaches a path.
func (g *Guard) Covers(folder string, at Path, access Access) bool {
	// Programs keep their secrets under more names than any list knows, so a wider grant stops short of them.
	intoSettings := g.amongSettings(at.Real) && !g.amongSettings(folder)
	return Inside(folder, at.Real) && !intoSettings && g.Reason(at, access) == ""
}

// IsSensitive reports whether a folder, whose links are resolved, is among a person's settings, credentials or files that run later.
func (g *Guard) IsSensitive(folder string) bool {
	return g.amongSettings(folder) || g.reasonByPlace(Path{folder, folder}, Write) != ""
}

// amongSettings reports whether a path is, or lies in, a hidden or settings entry of the home folder.
func (g *Guard) amongSettings(path string) bool {
	way, _ := below(fold(g.user), fold(path))
	first, _, _ := strings.Cut(way, separator)
	return strings.HasPrefix(first, ".") || first == "library" || first == "appdata"
}

// Reason says why a path always needs its own approval, or is empty.
func (g *Guard) Reason(at Path, access Access) Reason {
	if credentialAt(at) {
		return holdsCredentials
	}
	return g.reasonByPlace(at, access)
}

// ReasonToKeep says why a file, which was read as content, should not leave the computer, or is empty.
func (g *Guard) ReasonToKeep(at Path, content []byte) Reason {
	switch why := g.reasonByPlace(at, Read); {
	case why == holdsCredentials || isCredential(at, content):
		return holdsCredentials
	case why != "" || g.amongSettings(at.Real):
		return holdsSettings
	}
	return ""
}

// credentialAt looks at the file that is at a path now. Where there is none, the name decides.
func credentialAt(at Path) bool {
	start, _, err := NearestFolder(filepath.Dir(at.Real)).Head(at.Real, mostExamined)
	return !errors.Is(err, ErrNotFile) && isCredential(at, start)
}

func (g *Guard) reasonByPlace(at Path, access Access) Reason {
	real := fold(at.Real)
	if why := reasonByName(real, access); why != "" {
		return why
	}
	if at.Named != at.Real {
		if why := reasonByName(fold(at.Named), access); why != "" {
			return why
		}
	}
	for _, places := range [][]guardedPlace{g.places(), g.linked[0].current(), g.linked[1].current()} {
		if i := slices.IndexFunc(places, func(place guardedPlace) bool { return place.holds(real, access) }); i >= 0 {
			return places[i].reason
		}
	}
	if inBrowserProfile(at.Real) {
		return holdsCredentials
	}
	return ""
}

func (place guardedPlace) holds(folded string, access Access) bool {
	if place.reason == isCommand {
		return access == Write && filepath.Dir(folded) == place.folded
	}
	return Inside(place.folded, folded)
}

// inBrowserProfile finds a Chromium user-data folder wherever the person has put it.
func inBrowserProfile(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path + separator + "Local State"); err == nil {
			return true
		}
	}
	return false
}

// linkedPlaces are the targets of the links in one folder that have guarded names.
type linkedPlaces struct {
	folder string

	mu      sync.Mutex
	changed time.Time
	places  []guardedPlace
}

func (l *linkedPlaces) current() []guardedPlace {
	// A second change can share the first one's time stamp for this long.
	const coarsestStamp = 2 * time.Second
	info, err := os.Stat(l.folder)
	if err != nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if info.ModTime().Equal(l.changed) {
		return l.places
	}
	l.places, l.changed = linksIn(l.folder), time.Time{}
	if time.Since(info.ModTime()) > coarsestStamp {
		l.changed = info.ModTime()
	}
	return l.places
}

func linksIn(folder string) (places []guardedPlace) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if why := reasonByName(fold(path), Read); why != "" {
			if real := Resolve(path); real != path {
				places = append(places, guardedPlace{fold(real), why})
			}
		}
	}
	return places
}

// fold spells alike the paths that some file system takes for the same: in any letter case, in any
// Unicode form, with ignorable characters, and on Windows with trailing dots or a stream's name.
func fold(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return r >= utf8.RuneSelf }) {
		path = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return r
		}, cases.Fold().String(norm.NFD.String(strings.ToUpper(path))))
	}
	path = strings.ToLower(path)
	if runtime.GOOS != "windows" {
		return path
	}
	names := strings.Split(path, separator)
	for i := 1; i < len(names); i++ {
		name, _, _ := strings.Cut(names[i], ":")
		names[i] = strings.TrimRight(name, ". ")
	}
	return strings.Join(names, separator)
}
