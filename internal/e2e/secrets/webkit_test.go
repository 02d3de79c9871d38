//go:build real

package secrets_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"bridge/extension"
	"bridge/internal/e2e/desktop"
	"bridge/internal/e2e/rig"
)

// webKit is a WebDriver session of WebKitGTK, which shares Safari's engine but not its extension API.
type webKit struct{ session string }

func startWebKit(t *testing.T) *webKit {
	sandbox := rig.NewSandbox(t)
	desktop.Start(t, sandbox)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	rig.Start(t, sandbox.Command("WebKitWebDriver", "--port="+port))
	w := &webKit{"http://127.0.0.1:" + port + "/session"}
	rig.Eventually(t, "WebKit's driver to listen", func() bool {
		conn, err := net.Dial("tcp", free.Addr().String())
		return err == nil && conn.Close() == nil
	})
	created, err := w.call(http.MethodPost, "", rig.Args{"capabilities": rig.Args{"alwaysMatch": rig.Args{"timeouts": rig.Args{"script": rig.Patience.Milliseconds()}}}})
	must(t, err)
	var session struct{ SessionID string }
	must(t, json.Unmarshal(created, &session))
	w.session += "/" + session.SessionID
	t.Cleanup(func() { _, _ = w.call(http.MethodDelete, "", rig.Args{}) })
	return w
}

func (w *webKit) call(method, path string, args rig.Args) ([]byte, error) {
	body, _ := json.Marshal(args)
	request, err := http.NewRequest(method, w.session+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: rig.Patience}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err = json.NewDecoder(response.Body).Decode(&reply); response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %.400s", response.Status, reply.Value)
	}
	return reply.Value, err
}

func (w *webKit) open(t *testing.T, address string) rig.Realm {
	_, err := w.call(http.MethodPost, "/url", rig.Args{"url": address})
	must(t, err)
	return rig.Evaluator(func(script string) ([]byte, error) {
		return w.call(http.MethodPost, "/execute/sync", rig.Args{"script": "return (0, eval)(arguments[0])", "args": []string{script}})
	})
}

// pageAPI plays the worker for a page script. No page can open a closed shadow root, and no frame is linked.
const pageAPI = `let deliver, answer;
window.said = [];
window.browser = {
  dom: { openOrClosedShadowRoot: (host) => host.shadowRoot },
  runtime: { connect: () => ({
    onMessage: { addListener: (listener) => deliver = listener }, onDisconnect: { addListener() {} },
    postMessage(message) {
      if (message.method === "secrets.seen") return;
      said.push(message);
      if (!message.method) answer(message); else if (message.id) deliver({ id: message.id });
    },
  }) },
};
window.op = (method, body) => new Promise((resolve) => { answer = resolve; deliver({ id: "op", method, body }); })
  .then(({ body, error }) => { if (error) throw new Error(error.message); return body; });
`

// workerAPI plays Safari for the worker, and its native handler: one frame comes in, and the answer is kept.
const workerAPI = `const event = { addListener() {} }, answered = Promise.withResolvers(), frames = [JSON.stringify({ id: "1", method: "hello" })];
const events = (...names) => Object.fromEntries(names.map((name) => [name, event]));
window.browser = {
  action: {}, alarms: { ...events("onAlarm"), create() {} }, storage: { session: { get: async () => ({}) } },
  tabs: { ...events("onUpdated", "onRemoved"), query: async () => [] },
  webNavigation: events("onCommitted", "onBeforeNavigate", "onDOMContentLoaded", "onCompleted", "onErrorOccurred"),
  runtime: { ...events("onConnect", "onMessage", "onStartup"), sendMessage: async () => {},
    async sendNativeMessage(_, { verb, frame }) {
      if (verb === "send") answered.resolve(frame);
      if (verb !== "receive") return {};
      return frames.length ? { frames: frames.splice(0) } : new Promise(() => {});
    } },
};
`

// nodeAPI plays node:test and node:assert in a page.
const nodeAPI = `window.tests = new Map();
window.require = () => ({
  test: (name, body) => tests.set(name, body),
  ok(holds, message) { if (!holds) throw new Error(message); },
  equal(got, want, message) { if (got !== want) throw new Error(message ?? JSON.stringify({ got, want })); },
});
`

// testTextRules runs the unit tests of the text rules in a page, since each engine has its own regular expressions.
func testTextRules(t *testing.T, page rig.Realm) {
	bundle := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{
			Contents:   `import "./text.test"; import "./planted.test";`,
			ResolveDir: filepath.Join(rig.Root(), "extension", "test", "redact"),
		},
		Bundle: true, External: []string{"node:*"},
	})
	if len(bundle.Errors) > 0 {
		t.Fatal(bundle.Errors)
	}
	names := rig.Eval[[]string](t, page, nodeAPI+string(bundle.OutputFiles[0].Contents)+";[...tests.keys()]")
	if len(names) == 0 {
		t.Fatal("the bundle holds no test")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { rig.Eval[any](t, page, script("tests.get(%s)()", name)) })
	}
}

func TestInWebKit(t *testing.T) {
	built := t.TempDir()
	must(t, extension.Variant{Browser: "Safari", Overlay: os.DirFS(filepath.Join(rig.Root(), "safari"))}.Unpack(built))
	source := func(name string) string {
		content, err := os.ReadFile(filepath.Join(built, name))
		must(t, err)
		return string(content)
	}
	browser := startWebKit(t)
	rulesAt := rulesSite(t).URL("127.0.0.1", "/")
	t.Run("text rules", func(t *testing.T) { testTextRules(t, browser.open(t, rulesAt)) })
	t.Run("field rules", func(t *testing.T) { testFields(t, browser.open(t, rulesAt)) })
	t.Run("the worker greets through the shim", func(t *testing.T) {
		hello := rig.Eval[string](t, browser.open(t, rulesAt), workerAPI+source("worker.js")+";answered.promise")
		if !strings.Contains(hello, `"name":"Safari"`) {
			t.Errorf("the answer to hello is %s", hello)
		}
	})
	for _, s := range madeUpSecrets() {
		t.Run(s.kind, func(t *testing.T) {
			page := browser.open(t, s.site(t).URL("127.0.0.1", "/?note="+url.QueryEscape(s.lead+s.value)))
			said := rig.Eval[string](t, page, pageAPI+source("page.js")+`;(async () => {
				await op("start", {});
				const read = () => op("read", { whole: true, urls: true });
				await read();
				for (let ref = 1; ref < 30; ref++) {
					const aimed = await op("aim", { ref, means: "pointer" }).catch(() => undefined);
					if (!aimed) continue;
					await op("context", { ref });
					if (JSON.stringify(aimed).includes('"Show more"')) await op("do.pointer", { ref, means: "pointer", stamp: aimed.facts.stamp, clicks: 1 });
				}
				await read();
				return JSON.stringify(said);
			})()`)
			if leak := s.leakIn(said); leak != "" {
				t.Errorf("the page script leaks: …%s", leak)
			}
			for word := range strings.FieldsSeq("Inbox Paragraph Pieces Cell Labelled Attribute Picture Link Hinted Option Open Note Letter Later [redacted") {
				if !strings.Contains(said, word) {
					t.Errorf("%q is missing from %.3000s", word, said)
				}
			}
		})
	}
}
