package tunnel

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/settings"
	"bridge/internal/store"
)

func TestOnlyAWholeTunnelAddressCounts(t *testing.T) {
	text := strings.Repeat("x", 3*longestLine) + "\n" +
		"ERR Post \"https://api.trycloudflare.com/tunnel\": timeout\n" +
		"see https://other.trycloudflare.com.example/ and https://a.b.trycloudflare.com\r\n" +
		"INF |  https://api-quiet-otter.trycloudflare.com  |\r\n" +
		"https://later.trycloudflare.com\n"
	for size := 1; size < 200; size++ {
		printed := newOutput()
		for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
			_, _ = printed.Write([]byte(rest[:min(size, len(rest))]))
		}
		if got := <-printed.address; got != "https://api-quiet-otter.trycloudflare.com" {
			t.Fatalf("in pieces of %d bytes the address is %q", size, got)
		}
	}
}

func archived(t *testing.T, content []byte) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	err := archive.WriteHeader(&tar.Header{Name: "./cloudflared", Size: int64(len(content))})
	_, _ = archive.Write(content)
	if err := errors.Join(err, archive.Close(), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestOnlyAVerifiedDownloadIsKept(t *testing.T) {
	program := bytes.Repeat([]byte("program"), 20000)
	served := map[string][]byte{"/plain": program, "/packed.tgz": archived(t, program), "/short": program[:100], "/other.tgz": archived(t, []byte("other"))}
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(served[r.URL.Path]))
	}))
	defer server.Close()
	sum := fmt.Sprintf("%x", sha256.Sum256(program))

	for _, name := range []string{"/plain", "/packed.tgz"} {
		requests.Store(0)
		dir, percent := t.TempDir(), 0
		fetch := func(wantRequests int32) string {
			path, err := build{server.URL + name, sum}.fetch(t.Context(), dir, func(now int) { percent = now })
			if content, _ := os.ReadFile(path); err != nil || !bytes.Equal(content, program) || requests.Load() != wantRequests || percent != 100 {
				t.Fatalf("%s: %v, after %d requests and at %d%%", name, err, requests.Load(), percent)
			}
			return path
		}
		fetch(1)
		if err := os.WriteFile(fetch(1), []byte("damaged since"), 0o600); err != nil {
			t.Fatal(err)
		}
		fetch(2)
	}
	for _, wrong := range []build{{server.URL + "/short", sum}, {server.URL + "/other.tgz", sum}, pinnedBuilds["freebsd/amd64"]} {
		dir := t.TempDir()
		_, err := wrong.fetch(t.Context(), dir, func(int) {})
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "checksum") || !strings.Contains(err.Error(), installAdvice) || len(left) > 0 {
			t.Errorf("%q gave %v and left %v", wrong.url, err, left)
		}
	}
}

func TestAWrongSettingIsNamedAndNothingIsDownloadedInstead(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var first Status
	way := Tunnel{Home: store.Home(t.TempDir()), Route: settings.Route{Cloudflared: "/no/such/program"}, Report: func(status Status) { first = status; stop() }}
	way.Run(ctx)
	if !strings.Contains(first.Problem, `the "cloudflared" setting names no program`) {
		t.Fatalf("the status is %+v", first)
	}
}

func TestADeadAddressIsGivenUpButAnUnreachableOneIsKept(t *testing.T) {
	unreachable := errors.New("no route")
	for _, c := range []struct {
		first, later error
		givenUp      bool
	}{{nil, nil, false}, {nil, unreachable, true}, {errNotThisDoor, errNotThisDoor, true}, {unreachable, unreachable, false}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			err := watch(ctx, func(young bool) error { return map[bool]error{true: c.first, false: c.later}[young] }, func(error) {})
			if givenUp := ctx.Err() == nil; givenUp != c.givenUp {
				t.Errorf("%v and then %v ended in %v", c.first, c.later, err)
			}
		})
	}
}

func TestANewNameIsNotLookedUp(t *testing.T) {
	const fresh, proxy = "quiet-otter.trycloudflare.com:443", "proxy.example:443"
	if dialled(fresh, true) != "trycloudflare.com:443" || dialled(fresh, false) != fresh || dialled(proxy, true) != proxy {
		t.Fatal("a probe dials the wrong host")
	}
}

func TestRestartsBackOff(t *testing.T) {
	for failures, want := range map[int32]time.Duration{0: time.Second, 3: 8 * time.Second, 6: time.Minute, 1000: time.Minute} {
		if got := backoff(failures); got.Truncate(time.Second) != want {
			t.Errorf("after %d failures the wait is %s", failures, got)
		}
	}
}
