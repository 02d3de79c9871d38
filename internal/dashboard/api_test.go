package dashboard

import (
	"context"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"bridge/internal/agent"
	"bridge/internal/agent/mock"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

type scout struct{ mock.Harness }

func (scout) Manifest() agent.Manifest {
	return agent.Builtin("scout", "Scout", agent.Capabilities{}, settings.Field{Key: "team"}, settings.Field{Key: "depth", Default: 3}, settings.Field{Key: "region"})
}

// signedIn returns a dashboard whose session has the token "right", and the changes that it has recorded.
func signedIn(t *testing.T) (*Dashboard, *[]string) {
	t.Helper()
	home, recorded := store.Home(t.TempDir()), &[]string{}
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	d := New(Host{
		Config:    settings.NewStore(home, db, nil),
		Harnesses: func() (agent.Registry, error) { return agent.Registry{scout{}}, nil },
		Widen: func(ctx context.Context, change gate.Widening) error {
			*recorded = append(*recorded, change.Summary)
			return change.Run(ctx)
		},
	})
	d.session = credential{"right", time.Now().Add(time.Minute)}
	return d, recorded
}

func TestOnlyASoundRequestChangesAnything(t *testing.T) {
	t.Setenv("AGENT_BRIDGE_SCOUT__REGION", "eu")
	const address, put, change = "127.0.0.1:8789", "PUT /api/harnesses/scout/config", `{"depth": 9}`
	for name, c := range map[string]struct {
		route, body, header string
		status              int
		says                string
	}{
		"a change":         {put, change, "", 200, `"depth":9`},
		"from its origin":  {put, change, "Origin: http://" + address, 200, `"depth":9`},
		"with a BOM":       {put, "\ufeff" + change, "", 200, `"depth":9`},
		"a choice":         {"POST /api/active", `{"id": "scout"}`, "", 200, `"activeHarness":"scout"`},
		"no token":         {put, change, "Authorization: ", 401, "missing token"},
		"a wrong token":    {"GET /api/state", "", "Authorization: Bearer guess", 401, "missing token"},
		"no cookie":        {"GET /", "", "", 401, "not signed in"},
		"a wrong link":     {"GET /sign-in/guess", "", "", 401, "used up"},
		"another origin":   {put, change, "Origin: http://shop.test", 403, "Another site"},
		"an opaque origin": {put, change, "Origin: null", 403, "Another site"},
		"another host":     {"PUT http://shop.test/api/harnesses/scout/config", change, "", 403, "Unexpected host"},
		"plain text":       {put, change, "Content-Type: text/plain", 403, "Not JSON"},
		"too large":        {put, change + strings.Repeat(" ", maxBody), "", 413, "at most 1 MiB"},
		"no object":        {put, `[]`, "", 400, "one JSON object"},
		"one wrong value":  {put, `{"team": "red", "depth": 0}`, "", 400, `\"depth\"`},
		"a pinned value":   {put, `{"region": "us"}`, "", 400, "AGENT_BRIDGE_SCOUT__REGION"},
		"an unknown agent": {"POST /api/active", `{"id": "nobody"}`, "", 404, "nobody"},
		"another kind":     {"PUT /api/channels/scout/config", change, "", 404, "no channel"},
		"a restart":        {"POST /api/restart", `{}`, "", 409, "next turn"},
	} {
		t.Run(name, func(t *testing.T) {
			d, recorded := signedIn(t)
			method, target, _ := strings.Cut(c.route, " ")
			if strings.HasPrefix(target, "/") {
				target = "http://" + address + target
			}
			request, reply := httptest.NewRequest(method, target, strings.NewReader(c.body)), httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer right")
			request.Header.Set("Content-Type", jsonType)
			if header, value, found := strings.Cut(c.header, ": "); found {
				request.Header.Set(header, value)
			}
			checkOrigin(address, d.routes()).ServeHTTP(reply, request)
			if reply.Code != c.status || !strings.Contains(reply.Body.String(), c.says) {
				t.Errorf("got %d %.300s", reply.Code, reply.Body)
			}
			if changed := len(*recorded) > 0; changed != (c.status == 200) {
				t.Errorf("it recorded %q", *recorded)
			}
		})
	}
}
