package routes

import (
	"io"
	"net/http"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

const (
	password = "plum-Otter-4417"
	card     = "4242 4242 4242 4242"
)

var pages = rig.Pages{
	"/shop": `<title>Shop</title><h1>Teas</h1><p>Grüner Tee 茶 🍵</p><a href=/form>Order</a> <a href=/away>Partner</a>
		<button type=button onclick="out.textContent = 'Shown ' + event.isTrusted">Show more</button><p id=out></p>
		<div id=made></div><script>made.attachShadow({mode: 'closed'}).innerHTML = '<button>Made by script</button>';
		document.write('The page sees ' + made.shadowRoot)</script>
		<div><template shadowrootmode=closed><button>Declared in markup</button></template></div>
		<iframe src=/inner></iframe><iframe src="http://127.0.0.1:{{port}}/foreign"></iframe>`,
	"/inner":   `<button>Inside the frame</button>`,
	"/foreign": `<p>Foreign words</p>`,
	"/form": `<title>Order</title><form method=post action=/order><label>Name <input name=name></label>
		<label>Size <select name=size><option>Small<option>Large</select></label><button>Place order</button></form>`,
	"/secrets": `<title>Account</title><label>Password <input type=password value=` + password + `></label>
		<p>Your password is ` + password + `<p>Card ` + card + `<p>Order 1234567`,
}

// visit is one agent's work on one site.
type visit struct {
	*rig.Rig
	route  string
	site   *rig.Site
	agent  *rig.Agent
	orders chan string
}

func newVisit(t *testing.T, r *rig.Rig, route string) *visit {
	v := &visit{Rig: r, route: route, orders: make(chan string, 10)}
	mux := http.NewServeMux()
	mux.Handle("/", pages)
	mux.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
		v.orders <- r.FormValue("name") + " " + r.FormValue("size")
		_, _ = io.WriteString(w, "<!doctype html>Thank you")
	})
	mux.HandleFunc("/away", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, v.site.URL("127.0.0.1", "/foreign"), http.StatusFound)
	})
	v.site, v.agent = rig.NewSite(t, mux), r.Connect(t)
	return v
}

// ask makes a call that must raise a prompt, and answers that.
func (v *visit) ask(t *testing.T, answer func(testing.TB, gate.Prompt), tool string, args rig.Args) (gate.Prompt, rig.Reply) {
	t.Helper()
	call := v.agent.Go(t, tool, args)
	prompt := v.Owner.Prompt(t)
	answer(t, prompt)
	return prompt, call.Wait(t)
}

func (v *visit) allowed(t *testing.T, tool string, args rig.Args) string {
	t.Helper()
	_, reply := v.ask(t, v.Owner.Approve, tool, args)
	return reply.OK(t)
}

func (v *visit) open(t *testing.T, path string, needs ...string) {
	t.Helper()
	reply := v.allowed(t, "browser_open", rig.Args{"url": v.site.URL("localhost", path), "route": v.route, "needs": needs})
	rig.Contains(t, reply, "route: "+v.route)
}

func (v *visit) control(t *testing.T, role, name string) rig.Args {
	t.Helper()
	return rig.Args{"ref": v.agent.Ref(t, role, name)}
}

func (v *visit) awaitText(t *testing.T, text string) {
	t.Helper()
	v.agent.Call(t, "browser_wait", rig.Args{"text": text}).OK(t)
}

var behaviours = []struct {
	name  string
	check func(*testing.T, *visit)
}{
	{"read", read}, {"act", act}, {"redact", redact}, {"approve", approve}, {"end the lease", endTheLease},
}

func TestEveryDriverBehavesAlike(t *testing.T) {
	for _, d := range drivers {
		t.Run(d.name, func(t *testing.T) {
			r := d.start(t)
			for _, behaviour := range behaviours {
				t.Run(behaviour.name, func(t *testing.T) { behaviour.check(t, newVisit(t, r, d.route)) })
			}
		})
	}
}

func read(t *testing.T, v *visit) {
	v.open(t, "/shop")
	v.awaitText(t, "Inside the frame")
	page := v.agent.Snapshot(t)
	rig.Contains(t, page, "untrusted_web_content", "Shop", "Grüner Tee 茶 🍵", `link "Order" [`, `button "Inside the frame" [`, "withheld",
		`button "Made by script" [`, `button "Declared in markup" [`, "The page sees null")
	rig.Lacks(t, page, "Foreign words")
	v.agent.Call(t, "browser_click", v.control(t, "button", "Show more")).Refused(t, "read-only")
}

func act(t *testing.T, v *visit) {
	v.open(t, "/shop", "interact")
	rig.Contains(t, v.allowed(t, "browser_click", v.control(t, "button", "Show more")), "Shown")
	rig.Contains(t, v.allowed(t, "browser_click", v.control(t, "link", "Order")), "Place order")
	v.agent.Call(t, "browser_type", rig.Args{"ref": v.agent.Ref(t, "textbox", "Name"), "text": "Zoë 茶"}).OK(t)
	v.agent.Call(t, "browser_select", rig.Args{"ref": v.agent.Ref(t, "combobox", "Size"), "values": []string{"Large"}}).OK(t)
	rig.Contains(t, v.allowed(t, "browser_click", v.control(t, "button", "Place order")), "Thank you")
	if order := <-v.orders; order != "Zoë 茶 Large" {
		t.Fatalf("the site got the order %q", order)
	}
	rig.Contains(t, v.allowed(t, "browser_navigate", rig.Args{"url": "/shop"}), "Teas")
}

func redact(t *testing.T, v *visit) {
	v.open(t, "/secrets", "interact")
	page := v.agent.Snapshot(t)
	rig.Contains(t, page, "Password", "Order 1234567")
	rig.Lacks(t, page, password, card)
	v.agent.Call(t, "browser_type", rig.Args{"ref": rig.FindRef(t, page, "textbox", "Password"), "text": "guess"}).Refused(t, "browser_takeover")
}

func approve(t *testing.T, v *visit) {
	_, reply := v.ask(t, v.Owner.Deny, "browser_open", rig.Args{"url": v.site.URL("localhost", "/form"), "route": v.route})
	reply.Refused(t, "denied")
	v.agent.Call(t, "browser_snapshot", nil).Refused(t, "no lease")

	v.open(t, "/form", "interact")
	submit := v.control(t, "button", "Place order")
	prompt, reply := v.ask(t, v.Owner.Deny, "browser_click", submit)
	reply.Refused(t, "denied")
	rig.Contains(t, prompt.Summary, "Place order", "localhost")
	if len(v.orders) != 0 {
		t.Fatal("the denied order was placed")
	}
	v.allowed(t, "browser_click", submit)
	if len(v.orders) != 1 {
		t.Fatalf("the allowed order was placed %d times", len(v.orders))
	}
}

func endTheLease(t *testing.T, v *visit) {
	v.open(t, "/form")
	v.agent.Snapshot(t)
	v.agent.Call(t, "browser_release", nil).OK(t)
	v.agent.Call(t, "browser_snapshot", nil).Refused(t, "browser_open")

	v.open(t, "/secrets")
	v.BridgeAsOwner(t, "detach").OK(t)
	v.agent.Call(t, "browser_snapshot", nil).Refused(t, "detached")

	v.open(t, "/shop", "interact")
	_, reply := v.ask(t, v.Owner.Approve, "browser_click", v.control(t, "link", "Partner"))
	rig.Lacks(t, reply.Text, "Foreign words")
	v.Owner.Await(t, "the lease to stop", func(s owner.State) bool { return len(s.Leases) == 1 && s.Leases[0].State == lease.Outside })
	v.agent.Call(t, "browser_snapshot", nil).Refused(t, "left the granted origins", "127.0.0.1")
}
