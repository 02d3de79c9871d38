package faults

import (
	"bytes"
	"encoding/binary"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bridge/internal/e2e/rig"
)

// The button's name takes the mark, and so carries it into the prompt and the record.
const orderForm = `<!doctype html><title>Orders</title><form method=post action=/order>
<label>Reference <input name=mark autocomplete=off oninput="send.textContent = 'Send ' + this.value"></label>
<button id=send>Send</button></form>`

// watchSite serves the form, and counts each submit of it.
func watchSite(t *testing.T, l *ledger) *rig.Site {
	return rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		if in.Method != http.MethodPost {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, orderForm)
			return
		}
		// A browser that is killed while it sends leaves no order.
		if in.ParseForm() != nil {
			return
		}
		r := l.find(in.PostFormValue("mark"))
		if r == nil {
			t.Errorf("the site got an order that nobody made: %q", in.PostForm)
			return
		}
		l.witness(r)
		l.enter(r, underWay)
		http.Redirect(w, in, "/", http.StatusSeeOther)
		_ = http.NewResponseController(w).Flush()
		l.enter(r, replying)
	}))
}

// watchFolder counts what is done to the files in a folder, from the kernel's own events.
// The function that it returns waits until all that has happened so far is counted.
func watchFolder(t *testing.T, l *ledger, folder string) (finish func()) {
	const last = "last"
	must(t, os.Mkdir(folder, 0o700))
	descriptor, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	must(t, err)
	events := os.NewFile(uintptr(descriptor), "inotify")
	t.Cleanup(func() { _ = events.Close() })
	_, err = unix.InotifyAddWatch(descriptor, folder, unix.IN_MODIFY|unix.IN_MOVED_TO)
	must(t, err)
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		for buffer := make([]byte, 64<<10); ; {
			n, err := events.Read(buffer)
			if err != nil {
				return
			}
			for rest := buffer[:n]; len(rest) > 0; {
				var event unix.InotifyEvent
				start, _ := binary.Decode(rest, binary.NativeEndian, &event)
				end := start + int(event.Len)
				name := string(bytes.TrimRight(rest[start:end], "\x00"))
				if rest = rest[end:]; name == last {
					return
				}
				l.fileChanged(name)
			}
		}
	}()
	return func() {
		rig.WriteFile(t, filepath.Join(folder, last), "\n")
		<-finished
	}
}

func (l *ledger) fileChanged(name string) {
	r := l.find(name)
	switch {
	case r == nil:
		// This is the file that Bridge writes aside, and only one write runs at a time.
		l.locked(func() { r = l.latest[write] })
		l.enter(r, underWay)
	case r.kind == write:
		l.witness(r)
		l.enter(r, replying)
	case strings.HasSuffix(name, ".ending"):
		l.enter(r, replying)
	default:
		l.witness(r)
		l.enter(r, underWay)
	}
}
