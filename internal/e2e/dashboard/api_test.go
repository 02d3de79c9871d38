package dashboard

import (
	"strings"
	"testing"
)

func TestScripts(t *testing.T) {
	r := serve(t)
	if out := r.Bridge(t, "dashboard"); out.Code == 0 || out.Stdout != "" || !strings.Contains(out.Stderr, "owner key") {
		t.Fatalf("with no owner key: %+v", out)
	}
	const config = "/api/harnesses/scout/config"
	d := r.Owner.SignIn(t)
	d.Do(t, "PUT", config, `{"depth": 9}`, "Authorization", "").Want(t, 401, "missing token")
	d.Do(t, "PUT", config, `{"depth": 9}`, "Host", "shop.test").Want(t, 403, "Unexpected host")
	tooLong := d.Do(t, "PUT", config, `{"apiKey": "`+secret+secret+`"}`)
	tooLong.Want(t, 400, "apiKey")
	if made := changes(t, r); len(made) > 0 {
		t.Fatalf("refused requests did %q", made)
	}

	saved := d.Do(t, "PUT", config, `{"team": "red", "depth": "9", "apiKey": "`+secret+`", "unknown": 1}`, "Origin", d.Origin)
	saved.Want(t, 200, `"values":{"depth":9,"region":"eu","team":"red","verbose":true}`)
	state := d.Do(t, "GET", "/api/state", "")
	state.Want(t, 200, `"pinned":["region"],"secrets":["apiKey"]`)
	if all := tooLong.Body + saved.Body + state.Body; strings.Contains(all, secret) {
		t.Errorf("the secret came back: %s", all)
	}
	d.Do(t, "PUT", config, `{"depth": ""}`).Want(t, 200, `"depth":3`)

	later := r.Owner.SignIn(t)
	d.Do(t, "GET", "/api/state", "").Want(t, 401, "token")
	later.Do(t, "GET", "/api/state", "").Want(t, 200, `"activeHarness":""`)
	r.Bridge(t, "stop").OK(t)
	if listens(d.Origin) {
		t.Error("the dashboard outlasted Stop everything")
	}
}
