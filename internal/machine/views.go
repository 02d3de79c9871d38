package machine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"
	"sync"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

const (
	// mostReplaced is the largest file that counts as read once all of its lines are. Each read hashes up to this much.
	mostReplaced = 16 << 20
	// mostViews is how many files are remembered for one caller. A forgotten one counts as never read.
	mostViews = 10_000

	otherWays = "change it in place with machine_run, or write to a new path"
)

// Why a file is not replaced.
var (
	errChanged    = errors.New("it has changed since you last read or wrote it; read it again, and write it with that change kept")
	errUnreadText = errors.New("it is not text that you could read; " + otherWays)
	errUnreadLine = errors.New("you have read only part of it, and one of its lines is too long to read; " + otherWays)
	errUnreadSize = errors.New("you have read only part of it, and it is too large to read whole; " + otherWays)
)

// version identifies a file's content. Times do not, since two edits can share one.
type version struct {
	exists bool
	size   int64
	sum    [sha256.Size]byte
}

// lines are numbered from 1, and do not include to.
type lines struct{ from, to int }

// view is what a caller knows of a file, from its last reads or its own write.
type view struct {
	version
	written bool
	// unread are the lines of this version that the caller has not been given, in order.
	unread []lines
	// unreadable, if set, is why it cannot be given them all.
	unreadable error
}

// views keeps each connection's views, by resolved path. Two connections of one client may be two conversations, so they share none.
type views struct {
	callers func() []*gate.Caller
	// locks keep a write apart from the other reads and writes of its file.
	locks [64]sync.RWMutex

	mu sync.Mutex
	of map[*gate.Caller]map[string]view
}

func newViews(g *gate.Gate) *views {
	return &views{callers: g.Callers, of: map[*gate.Caller]map[string]view{}}
}

func (v *views) lock(path string) *sync.RWMutex {
	return &v.locks[crc32.ChecksumIEEE([]byte(path))%uint32(len(v.locks))]
}

func (v *views) find(caller *gate.Caller, path string) (view, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	seen, found := v.of[caller][path]
	return seen, found
}

func (v *views) note(caller *gate.Caller, path string, seen view) {
	v.update(caller, path, func(view) view { return seen })
}

func (v *views) noteRead(caller *gate.Caller, path string, read version, part excerpt) {
	v.update(caller, path, func(seen view) view {
		if seen.version != read {
			seen = view{version: read, unread: []lines{{1, math.MaxInt}}}
		}
		given := part.lines
		if !part.more {
			given.to = math.MaxInt
		}
		seen.written, seen.unread = false, without(seen.unread, given)
		switch {
		case len(seen.unread) == 0:
		case read.size > mostReplaced:
			seen.unreadable = errUnreadSize
		case part.endsInLongLine():
			seen.unreadable = errUnreadLine
		}
		return seen
	})
}

func (v *views) update(caller *gate.Caller, path string, change func(view) view) {
	connected := v.callers()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.of[caller] == nil {
		maps.DeleteFunc(v.of, func(other *gate.Caller, _ map[string]view) bool { return !slices.Contains(connected, other) })
		v.of[caller] = map[string]view{}
	}
	files := v.of[caller]
	files[path] = change(files[path])
	for other := range files {
		if len(files) <= mostViews {
			break
		} else if other != path {
			delete(files, other)
		}
	}
}

func without(all []lines, gone lines) (left []lines) {
	for _, some := range all {
		for _, side := range []lines{{some.from, min(some.to, gone.from)}, {max(some.from, gone.to), some.to}} {
			if side.from < side.to {
				left = append(left, side)
			}
		}
	}
	return left
}

// checkReplace says why the file at a resolved path may not be replaced by whoever has this view of it, or is nil.
func (v view) checkReplace(from fsguard.Anchor, path string) error {
	file, info, err := from.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if v.exists && !v.written {
			return errChanged
		}
		return nil
	} else if err != nil {
		return errChanged
	}
	defer file.Close()
	switch {
	case !v.exists || v.size != info.Size():
		return errChanged
	case v.unreadable != nil:
		return v.unreadable
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(file, v.size+1)); err != nil || [sha256.Size]byte(sum.Sum(nil)) != v.sum {
		return errChanged
	}
	if len(v.unread) > 0 {
		return fmt.Errorf("you have read only part of it, and the rest would be lost; read on with offset %d until the file ends, "+
			"then write all of it, or change it in place with machine_run", v.unread[0].from)
	}
	return nil
}
