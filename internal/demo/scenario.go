package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/chromedp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bridge/extension"
	"bridge/extension/identity"
	"bridge/internal/chromium"
	"bridge/internal/demo/sample"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/service"
	"bridge/internal/setup/hosts"
	"bridge/internal/store"
	"bridge/internal/version"
)

const stepTimeout = time.Minute

// preferences put Bridge's badge in the toolbar, and keep the offer to save the password from covering the page.
const preferences = `{"extensions": {"pinned_extensions": ["` + identity.ID + `"]}, "credentials_enable_service": false}`

// scenario is everything that the demo runs.
type scenario struct {
	console *console
	site    *sample.Site
	url     string
	home    store.Home
	owner   owner.API
	browser *chromium.Browser
	agent   *sdk.ClientSession
	undo    []func()
}

func (s *scenario) setUp(ctx context.Context) error {
	s.console.heading(ctx, "Starting a Bridge, a browser with the extension, a sample site and an agent")
	scratch, err := os.MkdirTemp("", "bridge-demo-")
	if err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = os.RemoveAll(scratch) })
	s.home = store.Home(filepath.Join(scratch, "state"))

	running, err := service.Start(service.Options{Home: s.home, Host: owner.Serve, OwnerKey: rand.Text()})
	if err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = running.Close() })
	s.owner = running.Window()

	if err := s.startSite(); err != nil {
		return err
	}
	if err := s.startBrowser(ctx, filepath.Join(scratch, "profile")); err != nil {
		return err
	}
	return s.startAgent(ctx, running.DB)
}

// tearDown ends whatever setUp started.
func (s *scenario) tearDown() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}

func (s *scenario) startSite() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: s.site, ReadHeaderTimeout: stepTimeout}
	go func() { _ = server.Serve(listener) }()
	s.undo = append(s.undo, func() { _ = server.Close() })
	s.url = fmt.Sprintf("http://expenses.test:%d/", listener.Addr().(*net.TCPAddr).Port)
	return nil
}

func (s *scenario) startBrowser(ctx context.Context, profile string) error {
	settings := filepath.Join(profile, "Default")
	if err := os.MkdirAll(settings, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(settings, "Preferences"), []byte(preferences), 0o600); err != nil {
		return err
	}
	target := hosts.Target{Profile: profile}
	if err := hosts.Register(s.home, target); err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = hosts.Unregister(s.home, target) })
	if err := extension.Unpack(s.home.ExtensionDir()); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	browser, err := chromium.Launch(ctx, chromium.Options{
		Profile: profile, Extension: s.home.ExtensionDir(), Headed: s.console.seesBrowser,
		Extra: []chromedp.ExecAllocatorOption{chromium.LoopbackOnly, chromedp.WindowSize(900, 760)},
	})
	if err != nil {
		return err
	}
	s.browser, s.undo = browser, append(s.undo, browser.Close)
	if _, ok := s.await(ctx, func(state owner.State) bool { return len(state.Browsers) > 0 }); !ok {
		return fmt.Errorf("the extension did not reach Bridge; set %s to try another browser", chromium.Variable)
	}
	return nil
}

// startAgent connects as any MCP client would, with a key that gives it its name.
func (s *scenario) startAgent(ctx context.Context, db *store.DB) error {
	key, err := db.IssueClientKey("Demo agent")
	if err != nil {
		return err
	}
	program, err := platform.Program(platform.CommandLine)
	if err != nil {
		return err
	}
	door := exec.Command(program, "mcp")
	door.Env = append(os.Environ(), store.HomeVariable+"="+string(s.home), store.ClientKeyVariable+"="+key, owner.KeyVariable+"=")
	client := sdk.NewClient(&sdk.Implementation{Name: "bridge-demo", Version: version.Number}, nil)
	if s.agent, err = client.Connect(ctx, &sdk.CommandTransport{Command: door}, nil); err != nil {
		return fmt.Errorf(`start "bridge mcp": %w`, err)
	}
	s.undo = append(s.undo, func() { _ = s.agent.Close() })
	return nil
}

func (s *scenario) signIn(ctx context.Context) error {
	tab, cancel := context.WithTimeout(s.browser.Context, stepTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if err := chromedp.Do(tab, chromedp.Navigate(s.url), sample.SignIn()); err != nil {
		return fmt.Errorf("sign in to the sample site: %w; run the demo again, and leave its window open", err)
	}
	return nil
}

// await returns the first state of which holds is true, or false once ctx ends.
func (s *scenario) await(ctx context.Context, holds func(owner.State) bool) (found owner.State, ok bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	_ = owner.Watch(ctx, s.owner, func(state owner.State) {
		if !ok && holds(state) {
			found, ok = state, true
			stop()
		}
	})
	return found, ok
}
