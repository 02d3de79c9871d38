package write

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
)

// writeOf reads "METHOD address name=value|name=value". FORM, BEACON and SOCKET stand for the other ways out.
func writeOf(line string) protocol.Write {
	parts := append(strings.SplitN(line, " ", 3), "")
	w := protocol.Write{Via: protocol.ViaFetch, Method: parts[0], URL: parts[1], Body: protocol.BodyNone, Shape: line}
	if w.Granted = strings.HasPrefix(w.URL, "/"); w.Granted {
		w.URL = "https://a.test" + w.URL
	}
	switch w.Method {
	case "FORM":
		w.Via, w.Method = protocol.ViaPage, "POST"
	case "BEACON":
		w.Via, w.Method = protocol.ViaBeacon, "POST"
	case "SOCKET":
		w.Via, w.Method = protocol.ViaSocket, ""
	}
	if address, err := url.Parse(w.URL); err == nil {
		for name, values := range address.Query() {
			w.Query = append(w.Query, protocol.WriteField{Name: name, Value: values[0]})
		}
	}
	switch body := parts[2]; {
	case body == "<opaque>":
		w.Body, w.Size = protocol.BodyOpaque, 9
	case strings.Contains(body, "="):
		w.Body = protocol.BodyFields
		for field := range strings.SplitSeq(body, "|") {
			if name, value, found := strings.Cut(field, "="); found {
				w.Fields = append(w.Fields, protocol.WriteField{Name: name, Value: value})
			} else {
				w.Body, w.Size = protocol.BodyLarge, 900_000
			}
		}
	case body != "":
		w.Body, w.Fields = protocol.BodyText, []protocol.WriteField{{Value: body}}
	}
	return w
}

var examples = map[effect.Class][]string{
	effect.None: {
		"GET /api/items?q=delete", "GET /checkout", "GET /settings/delete-account", "GET /static/delete.js", "GET /mail/trash", "OPTIONS /items/7/delete",
		"GET /post.php?post=4&action=edit", "GET /docs/install", "GET /list.php?s=beans&action=-1&_nonce=1a", "GET /ajax.php?action=tag-search&_nonce=1a",
		"GET /items?deleted=1", "GET /items?token=next",
		"POST /api/search q=beans", "POST /checkout/summary", "POST /rpc method=orders.list", "POST /markup text=Hello", "POST /ajax.php action=query-attachments",
		"POST /graphql query={ items { id } }", `POST /graphql query=query Q { log(kind: "mutation") { mutation } }`, "POST /graphql operationName=getDeleteOptions",
		"POST /graphql query=mutation { markSeen(id: 7) { id } }",
		"POST /g/collect?en=purchase", "POST /telemetry/send", "BEACON /events name=click", "POST https://analytics.b.test/api/send",
		"PATCH /messages/7/read", "PATCH /messages/7 read=true", "PUT /me/preferences dense=true", "PUT /users/me meta.saved_preferences.editor.title=true",
		"PUT /api/workspaces/default data.layout-restorer.main.current=a|metadata.id=default", "PUT /api/workspaces/default",
		"POST /ajax.php action=heartbeat|data[refresh-lock][id]=4", "BEACON /ajax.php action=remove-edit-lock", "DELETE /pages/7/edit-lock",
		"BEACON /ajax.php action=remove-page-lock", "BEACON /pages/7/unlock",
		"POST /api/sessions path=a.ipynb|kernel.name=python3", "PATCH /api/sessions/7", "POST /files/a.txt/checkpoints",
		"PUT /api/settings/@tools/viewer-extension:plugin raw={}", "PATCH /api/config/announcements 7.seen=true",
		"SOCKET /ws header.msg_type=debug_request|type=request|command=stackTrace",
		"SOCKET /ws 2", "SOCKET /ws ping", "SOCKET /ws type=subscribe|channel=news", "SOCKET /ws [0]=set_size|[1]=24",
		"SOCKET /ws header.msg_type=kernel_info_request", "SOCKET /ws [0]=4|[2]=room:1|[3]=heartbeat", "SOCKET /ws type=subscribe|payload.query=subscription { news }",
	},
	effect.Routine: {
		"POST /", "POST /api/items", "PUT /items/7", "PUT /drafts/7", "PUT /orders/7/status", "POST /items/7/archive", "POST /issues/labels action=detach",
		"POST /api/lists", "POST /api/list", "POST /api/saved-search", "POST /api/search/7", "PUT /files/search", "POST /rpc method=updateList", "POST /api/check-in",
		"POST /rpc method=findOrCreate", "POST /rpc [0].method=getUser|[1].method=setUser", "POST /permissions action=read", "POST /permissions read=true",
		"POST /events", "POST /api/logs", "POST /analytics/reports", "POST /issues/7/lock", "POST /issues/7/unlock", "PUT /files/layout content=Hello", "POST /pages/7/preview action=save",
		"POST /blog/how-to-delete-a-file-for-good/comments", "BEACON /notes/7 Hello", "POST /api/items <opaque>",
		"POST /graphql query=mutation { star(id: 7) { id } }", "POST /graphql query=mutation markSeen { markSeen: star }", "POST /graphql operationName=Star",
		"POST /graphql [0].query={ a }|[1].query=mutation { star }", "POST /graphql [0].query={ a }|…", "POST /reports query={ items }",
		"POST /ajax.php action=heartbeat|data[autosave][excerpt]=Hello", "PUT /api/workspaces/7 name=Ours", "PUT /api/workspaces/7 data.name=Ours",
		"PATCH /api/sessions/7 name=Keynote", "POST /api/sessions name=Keynote|room=2",
		"GET /plugins.php?action=activate", "GET /plugins/7/activate", "GET /go?id=7&csrf_token=1a", "GET /list.php?s=a&action=promote&_nonce=1a",
		"PUT /api/settings name=Ours", "PUT /api/settings/billing plan=gold", "PUT /api/settings/editors [0]=ben",
		"SOCKET /ws header.msg_type=debug_request|command=setVariable", "SOCKET /ws header.msg_type=debug_request|command=setBreakpoints|breakpoints[0].condition=f()",
		"SOCKET /ws Hello", "SOCKET /ws <opaque>", "SOCKET /search type=update|id=7", "SOCKET /ws id=7", "SOCKET /ws type=ping|action=rename",
		"SOCKET /ws type=subscribe|payload.query=mutation { star }",
	},
	effect.Submit:     {"FORM /profile name=Ada"},
	effect.Upload:     {"POST /api/upload <opaque>"},
	effect.Send:       {"POST /drafts/7/send", "POST /api/chat.postMessage", "POST /rooms/7/messages text=Hello", "SOCKET /ws [0]=send_message"},
	effect.Publish:    {"PUT /posts/7/publish", "PUT /posts/7 status=publish"},
	effect.Credential: {"POST /users/1/application-passwords", "POST /user/tokens", "POST /api/sessions name=ada|password=x", "GET /logout"},
	effect.Run:        {"SOCKET /ws header.msg_type=execute_request|content.code=1", "SOCKET /ws [0]=stdin|[1]=ls", "POST /api/exec", "SOCKET /ws header.msg_type=debug_request|command=evaluate"},
	effect.Delete: {
		"DELETE /items/7", "DELETE /analytics/reports/7", "DELETE /api/sessions/7", "POST /items/7/delete", "POST /items/delete/7", "POST /rpc method=list.remove",
		"POST /deleteList", "POST /mail/delete-read", "POST /konto/l%C3%B6schen", "PATCH /items/7 deleted=true",
		"POST /graphql query=mutation Tidy($id: ID = 1) { gone: deleteItem(id: $id) { id } }",
		"GET /delete.php?id=7", "GET /ajax?action=remove", "GET /items?delete=7", "GET /post.php?action=trash&_nonce=1a",
	},
	effect.Pay: {"POST /api/checkout", "POST /checkout/step/2", "POST /api/transfer", "POST /v1/payments", "POST /graphql query=mutation { placeOrder }"},
}

func TestClassify(t *testing.T) {
	for want, lines := range examples {
		for _, line := range lines {
			if got := Classify(writeOf(line)); got != (Class{want != effect.None, want}) {
				t.Errorf("%s is %+v; want effect %d", line, got, want)
			}
		}
	}
}

func TestAHostsNameExcusesOnlyAnotherSitesWrites(t *testing.T) {
	w := writeOf("POST https://analytics.a.test/api/send")
	if w.Granted = true; !Classify(w).Changes {
		t.Error("a write to the granted site passed as telemetry")
	}
}

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"PUT /v2/items/7 name=a", "PUT /v2/items/81?t=1 size=2", true},
		{"PUT /items/0b9f6c1e-aaaa-4bbb-8ccc-0123456789ab", "PUT /items/7", true},
		{"PUT /items/7", "DELETE /items/7", false},
		{"PUT /items/7", "PUT /users/7", false},
		{"PUT /items/7", "PUT https://b.test/items/7", false},
		{"POST /ajax.php action=star", "POST /ajax.php action=ban", false},
		{"POST /graphql query=mutation M { star }", "POST /graphql query=mutation M { ban }", false},
		{"SOCKET /ws type=move|x=1", "SOCKET /ws type=move|x=2", true},
	} {
		if a, b := KindOf(writeOf(c.a)), KindOf(writeOf(c.b)); (a == b) != c.same || (a.Key() == b.Key()) != c.same {
			t.Errorf("%s is %q, and %s is %q", c.a, a.Key(), c.b, b.Key())
		}
	}
	if got := KindOf(writeOf("PUT /v2/items/7")).String(); got != "changes to /v2/items/* (PUT)" {
		t.Errorf("the kind reads %q", got)
	}
}

func TestDescribe(t *testing.T) {
	for line, want := range map[string]string{
		"PUT /items/7 tag=|size=2|title=Beans|_csrf=1a": `change /items/7; Field "title": Beans; Field "size": 2; Field "tag": (empty)`,
		"DELETE https://b.test/items/7":                 `delete /items/7 on b.test`,
		"GET /p?action=activate":                        `send "activate" to /p; Field "action": activate`,
		"SOCKET /ws?key=1 Hello":                        `send a message to /ws; Text: Hello`,
		"POST /files <opaque>":                          `send data to /files; Content: It carries 9 bytes that Bridge cannot show.`,
		"FORM /notes a=1|…":                             `submit a form to /notes; Field "a": 1; Content: It carries 900000 bytes, which is too much to show in full.`,
	} {
		got, details := Describe(writeOf(line))
		for _, detail := range details {
			got += "; " + detail.Label + ": " + detail.Value
		}
		if got != want {
			t.Errorf("%s reads\n%s\nwant\n%s", line, got, want)
		}
	}
	_, details := Describe(writeOf("POST /items " + strings.Repeat("a=1|", 2000) + "text=" + strings.Repeat("b", 2000)))
	if len(details) != mostRows+1 || !strings.HasSuffix(details[0].Value, "(there is more)") || !strings.HasSuffix(details[mostRows].Value, "(there is more)") {
		t.Errorf("a long write does not say what it leaves out: %v", details)
	}
}

func TestRepeats(t *testing.T) {
	ownAfter := func(w protocol.Write, times int, period time.Duration) bool {
		var r Repeats
		for i := range times {
			r.Note(w, time.Unix(0, 0).Add(time.Duration(i)*period))
		}
		return r.Own(w)
	}
	tick := writeOf("POST /tick n=1")
	if !ownAfter(tick, 2, time.Second) || ownAfter(tick, 1, time.Second) || ownAfter(tick, 5, time.Millisecond) {
		t.Error("a write is the page's own once it has been repeated, and not sooner")
	}
	clicked := tick
	clicked.Action = 3
	for _, w := range []protocol.Write{clicked, writeOf("PUT /doc n=1"), writeOf("POST /autosave n=1"), writeOf("POST /items/7/delete")} {
		if ownAfter(w, 5, time.Second) {
			t.Errorf("%+v passed as the page's own", w)
		}
	}
	var r Repeats
	for i := range 3 * mostShapes {
		r.Note(tick, time.Unix(int64(i), 0))
		r.Note(writeOf(fmt.Sprint("POST /other n=", i)), time.Unix(int64(i), 0))
	}
	if len(r.seen) > mostShapes || !r.Own(tick) || r.Own(clicked) {
		t.Errorf("of %d shapes, the heartbeat is own: %t, and after a click: %t", len(r.seen), r.Own(tick), r.Own(clicked))
	}
}

// Whatever a page sends can be judged and described, and a change always has an effect.
func FuzzWrite(f *testing.F) {
	for _, lines := range examples {
		f.Add(lines[0])
	}
	f.Fuzz(func(t *testing.T, line string) {
		w := writeOf(line + " /")
		sentence, _ := Describe(w)
		if class := Classify(w); class.Changes != (class.Effect != effect.None) || sentence == "" || KindOf(w).Key() == "" {
			t.Errorf("%q is %+v, and reads %q", line, class, sentence)
		}
	})
}
