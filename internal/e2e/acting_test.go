package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"bridge/internal/browser/lease"
	"bridge/internal/e2e/rig"
)

var actingPages = rig.Pages{
	"/fields": `<label>Name <input id=name1 value=old></label> <label>Digits <input id=digits oninput="value = value.replace(/\D/g, '')"></label>
		<label>Story <textarea id=story></textarea></label> <label>Day <input id=day type=date></label>
		<label>Password <input id=secret type=password></label> <label>Fixed <input readonly></label>
		<div role=textbox aria-label=Editor id=editor contenteditable><b>old</b> words</div>
		<label>Size <select id=size><option value=s>Small<option value=l>Large<option disabled>Huge</select></label>
		<label><input id=box type=checkbox style="position:absolute;opacity:0;width:0;height:0"> Gift wrap</label>
		<script>window.trusted = []; addEventListener('input', e => trusted.push(e.isTrusted))
		releases = []; for (const type of ['keyup', 'pointerup', 'mouseup']) document.addEventListener(type, () => releases.push(type), true)</script>`,
	"/targets": `<button id=under onclick="hits.push('under')">Under</button> <button disabled>Off</button>
		<div style="position:fixed;left:0;top:0;width:70px;height:60px;background:red">Cookie notice</div>
		<p style="margin-top:80px"><button id=swap onclick="hits.push('swap')">Swap</button>
		<button onmouseover="trap.hidden = false" onclick="hits.push('bait')">Bait</button> <button>Inert</button></p>
		<div id=trap hidden onclick="hits.push('trap')" style="position:fixed;inset:0"></div>
		<div style="height:4000px"></div><button onclick="hits.push('far:' + event.isTrusted)">Far</button><script>hits = []</script>`,
	"/menu": `<style>nav ul {display:none} nav:hover ul {display:block}</style><nav><a href=#m>Menu</a><ul><li><a href=#r>Reports</a></ul></nav>
		<button onclick="fetch('/slow', {method: 'POST'}).then(r => r.text()).then(t => out.textContent = 'Loaded rows')">Load</button>
		<button onclick="setTimeout(() => out.textContent = 'Late rows', 300)">Later</button><p id=out></p>
		<a href=/report.csv>Report</a>`,
	"/virtual": `<div id=list role=list aria-label=People style="height:200px;overflow:auto;position:relative"><div id=rows style="height:20000px"></div></div>
		<script>const draw = () => { const first = Math.floor(list.scrollTop / 20); rows.innerHTML = Array.from({length: 10}, (_, i) =>
		'<div role=listitem style="position:absolute;top:' + (first + i) * 20 + 'px"><button onclick="picked = this.textContent">Person ' + (first + i) + '</button></div>').join('') }
		list.onscroll = draw; draw()</script>`,
	"/frames": `<div style="height:1500px"></div><iframe src="http://other.test:{{port}}/inner" style="border:9px solid;padding:7px;height:300px"></iframe><x-card></x-card>
		<script>const root = document.querySelector('x-card').attachShadow({mode: 'closed'}); root.innerHTML = '<button>Shadowed</button><input aria-label=Inside>'
		root.firstChild.onclick = () => window.shadowed = root.lastChild.value; addEventListener('message', e => window.heard = e.data)</script>`,
	"/inner": `<div style="height:700px"></div><iframe srcdoc="<input id=deep aria-label=Deep><button onclick='top.postMessage(deep.value, &quot;*&quot;)'>Nested</button>"></iframe>`,
	"/dialogs": `<button onclick="out.textContent = confirm('Really archive it?') ? 'archived' : 'kept'">Tidy</button>
		<button onclick="out.textContent = 'Hello ' + prompt('Your name?')">Greet</button><p id=out></p>
		<label>Draft <input oninput="onbeforeunload = e => e.preventDefault()"></label>`,
	"/upload": `<label>Photo <input id=photo type=file></label>`,
	"/attach": `<iframe src="http://other.test:{{port}}/attach/inner"></iframe><script>addEventListener('message', e => window.heard = e.data)</script>`,
	"/attach/inner": `<button id=pick>Attach</button><script>pick.onclick = () =>
		Object.assign(document.createElement('input'), {type: 'file', onchange: e => top.postMessage(e.target.files[0].name, '*')}).click()</script>`,
	"/combo": `<input role=combobox aria-label=City aria-controls=cities aria-expanded=false id=city><ul role=listbox id=cities></ul>
		<script>city.oninput = () => setTimeout(() => { cities.innerHTML = ['Paris', 'Parma', 'Oslo'].filter(c => c.startsWith(city.value)).map(c => '<li role=option>' + c).join('') }, 30)
		cities.onclick = e => { window.chosen = e.target.textContent; cities.innerHTML = '' }</script>`,
	"/logs": `<button onclick="console.warn('low stock', {count: 3}); fetch('/missing')">Check</button>`,
}

func TestActing(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{Throttle: true})
	site := newShop(t, actingPages)

	t.Run("fields take values, or the result says that they did not", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/fields"), mayClick)
		fill := func(name, text string) rig.Reply {
			return agent.Call(t, "browser_type", on(t, agent, "textbox", name, "text", text))
		}
		rig.Contains(t, fill("Name", "Zoë 山田 <b>").OK(t), "Zoë 山田 <b>")
		wantValue(t, tab, "name1.value + trusted", "Zoë 山田 <b>true")
		fill("Name", "").OK(t)
		wantValue(t, tab, "name1.value", "")
		fill("Story", "one\ntwo").OK(t)
		wantValue(t, tab, "story.value", "one\ntwo")
		fill("Editor", "new words").OK(t)
		wantValue(t, tab, "editor.innerText", "new words")
		fill("Digits", "abc").Refused(t, "did not keep")
		rig.Contains(t, fill("Digits", "a1b2").OK(t), "altered", "12")
		fill("Name", "a\nb").Refused(t, "one line")
		fill("Fixed", "x").Refused(t, "read-only")
		fill("Password", "x").Refused(t, "secret", "browser_takeover")
		agent.Call(t, "browser_press", on(t, agent, "textbox", "Password", "key", "x")).Refused(t, "secret")
		wantValue(t, tab, "secret.value", "")

		day := regexp.MustCompile(`"Day" \[(e\d+)\]`).FindStringSubmatch(agent.Snapshot(t))[1]
		agent.Call(t, "browser_type", rig.Args{"ref": day, "text": "31/01/2027"}).Refused(t, "2027-01-31")
		agent.Call(t, "browser_type", rig.Args{"ref": day, "text": "2027-01-31"}).OK(t)
		wantValue(t, tab, "day.value", "2027-01-31")

		choose := func(option string) rig.Reply {
			return agent.Call(t, "browser_select", on(t, agent, "combobox", "Size", "values", []string{option}))
		}
		choose("Medium").Refused(t, "no option", "Small")
		choose("Huge").Refused(t, "disabled")
		choose("large").OK(t)
		wantValue(t, tab, "size.value", "l")
		rig.Contains(t, agent.Call(t, "browser_click", on(t, agent, "checkbox", "Gift wrap")).OK(t), "checked")
		wantValue(t, tab, "box.checked", true)
		wantValue(t, tab, "releases.join()", "keyup,keyup,keyup,keyup,keyup,keyup,pointerup,mouseup")

		agent.Call(t, "browser_press", on(t, agent, "textbox", "Name", "key", "q")).OK(t)
		agent.Call(t, "browser_press", rig.Args{"key": "Control+v"}).Refused(t, "clipboard")
		agent.Call(t, "browser_press", rig.Args{"key": "Tab"}).OK(t)
		wantValue(t, tab, "name1.value + document.activeElement.id", "qdigits")
	})

	t.Run("only the intended target is clicked", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/targets"), mayClick)
		agent.Call(t, "browser_click", on(t, agent, "button", "Under")).Refused(t, "covers it", "Cookie notice")
		agent.Call(t, "browser_click", on(t, agent, "button", "Off")).Refused(t, "disabled")
		swap := on(t, agent, "button", "Swap")
		rig.Eval[any](t, tab, "swap.replaceWith(swap.cloneNode(true))")
		agent.Call(t, "browser_click", swap).Refused(t, "gone", "snapshot")
		rig.Contains(t, agent.Call(t, "browser_click", on(t, agent, "button", "Inert")).OK(t), "unconfirmed")
		agent.Call(t, "browser_click", on(t, agent, "button", "Far")).OK(t)
		agent.Call(t, "browser_click", on(t, agent, "button", "Bait")).Refused(t, "covers it")
		wantValue(t, tab, "hits.join()", "far:true")
		rig.Lacks(t, r.Bridge(t, "logs", "--json").OK(t), "Cookie notice")
	})

	t.Run("a background tab works and stays in the background", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/menu"), mayEdit)
		front := r.Browser.Open(t, site.at("/upload"))
		active := func(tab *rig.Tab) string {
			return fmt.Sprintf("chrome.tabs.get(%d).then(tab => tab.active)", tab.ChromeID(t))
		}
		rig.Contains(t, agent.Call(t, "browser_hover", on(t, agent, "link", "Menu")).OK(t), "Reports")
		rig.Contains(t, agent.Call(t, "browser_click", on(t, agent, "button", "Load")).OK(t), "Loaded rows")
		site.wantPosts(t, "/slow ")
		agent.Call(t, "browser_click", on(t, agent, "button", "Later")).OK(t)
		agent.Call(t, "browser_wait", rig.Args{"text": "Late rows"}).OK(t)
		agent.Call(t, "browser_wait", rig.Args{"gone": "Late rows", "timeout": 0.1}).Refused(t, "timed out")
		wantValue(t, r.Browser.Worker(), active(front), true)
		agent.Call(t, "browser_focus", nil).OK(t)
		wantValue(t, r.Browser.Worker(), active(tab), true)
	})

	t.Run("a virtual list scrolls", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/virtual"), mayClick)
		reply := agent.Call(t, "browser_scroll", on(t, agent, "button", "Person 0", "direction", "bottom")).OK(t)
		agent.Call(t, "browser_click", rig.Args{"ref": rig.FindRef(t, reply, "button", "Person 999")}).OK(t)
		wantValue(t, tab, "picked", "Person 999")
	})

	t.Run("nested frames and closed shadow roots", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/frames"), mayClick, site.Origin("other.test"))
		agent.Call(t, "browser_type", on(t, agent, "textbox", "Deep", "text", "from below")).OK(t)
		agent.Call(t, "browser_click", on(t, agent, "button", "Nested")).OK(t)
		tab.Await(t, "window.heard === 'from below'")
		// The focus is in the frame now, and the text must not land there.
		agent.Call(t, "browser_type", on(t, agent, "textbox", "Inside", "text", "closed")).OK(t)
		agent.Call(t, "browser_click", on(t, agent, "button", "Shadowed")).OK(t)
		wantValue(t, tab, "shadowed", "closed")
	})

	t.Run("a searching combobox", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/upload"), mayClick)
		// A page with no text is the last to be painted, and input must reach it all the same.
		page := agent.Call(t, "browser_navigate", rig.Args{"url": "/combo"}).OK(t)
		agent.Call(t, "browser_select", rig.Args{"ref": rig.FindRef(t, page, "combobox", "City"), "values": []string{"Parma"}}).OK(t)
		wantValue(t, tab, "chosen", "Parma")
	})

	t.Run("a single-page application", func(t *testing.T) { testHelpdesk(t, r) })

	t.Run("dialogs return their text, and accepting asks", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/dialogs"), mayClick)
		tidy := on(t, agent, "button", "Tidy")
		rig.Contains(t, agent.Call(t, "browser_click", tidy).OK(t), "Really archive it?", "browser_dialog")
		agent.Call(t, "browser_snapshot", nil).Refused(t, "Really archive it?", "browser_dialog")
		rig.Contains(t, agent.Call(t, "browser_dialog", rig.Args{"accept": false}).OK(t), "kept")
		agent.Call(t, "browser_dialog", rig.Args{"accept": false}).Refused(t, "no dialog")
		agent.Call(t, "browser_click", on(t, agent, "button", "Greet")).OK(t)
		prompt, reply := allowed(t, r, agent, "browser_dialog", rig.Args{"accept": true, "text": "Ada"})
		rig.Contains(t, prompt+reply.OK(t), "Your name?", "Hello Ada")

		agent.Call(t, "browser_type", on(t, agent, "textbox", "Draft", "text", "unsaved")).OK(t)
		rig.Contains(t, agent.Call(t, "browser_navigate", rig.Args{"url": "/upload"}).OK(t), "unsaved work")
		agent.Call(t, "browser_dialog", rig.Args{"accept": false}).OK(t)
		wantValue(t, tab, "document.querySelector('input').value", "unsaved")
		agent.Call(t, "browser_navigate", rig.Args{"url": "/upload"}).OK(t)
		prompt, reply = allowed(t, r, agent, "browser_dialog", rig.Args{"accept": true})
		rig.Contains(t, prompt+reply.OK(t), "discard", "Photo")
	})

	t.Run("an upload names the file, and the page gets the bytes that were shown", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/upload"), mayClick)
		content := make([]byte, 2<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		path := filepath.Join(t.TempDir(), "holiday.png")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		ref := regexp.MustCompile(`"Photo" \[(e\d+)\]`).FindStringSubmatch(agent.Snapshot(t))[1]
		agent.Call(t, "browser_upload", rig.Args{"ref": ref, "paths": []string{r.Home.Path("bridge.db")}}).Refused(t, "state folder")
		upload := agent.Go(t, "browser_upload", rig.Args{"ref": ref, "paths": []string{path}})
		prompt := r.Owner.Prompt(t)
		rig.Contains(t, prompt.Summary, "holiday.png", "shop.test")
		if err := os.WriteFile(path, []byte("swapped"), 0o600); err != nil {
			t.Fatal(err)
		}
		r.Owner.Approve(t, prompt)
		upload.Wait(t).OK(t)
		got := rig.Eval[[]byte](t, tab, "photo.files[0].bytes().then(bytes => bytes.toBase64())")
		if !bytes.Equal(got, content) {
			t.Errorf("the page got %d bytes with hash %x", len(got), sha256.Sum256(got))
		}
	})

	t.Run("an upload fills the chooser that a button in another site's frame opens", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/attach"), mayClick, site.Origin("other.test"))
		path := filepath.Join(t.TempDir(), "bill.txt")
		rig.Must(t, os.WriteFile(path, []byte("paid"), 0o600))
		_, reply := allowed(t, r, agent, "browser_upload", on(t, agent, "button", "Attach", "paths", []string{path}))
		reply.OK(t)
		tab.Await(t, "window.heard === 'bill.txt'")
	})

	t.Run("a download says where it was saved", func(t *testing.T) {
		_, agent := r.Lease(t, site.URL("127.0.0.1", "/menu"), mayClick)
		text := agent.Call(t, "browser_click", on(t, agent, "link", "Report")).OK(t)
		saved := regexp.MustCompile(`(?m)^/.*report.*csv$`)
		if !saved.MatchString(text) {
			text += agent.Call(t, "browser_wait", nil).OK(t)
		}
		if content, err := os.ReadFile(saved.FindString(text)); string(content) != "a,b\n1,2\n" {
			t.Fatalf("%v; the reply was:\n%s", err, text)
		}
	})

	t.Run("logs, once allowed", func(t *testing.T) {
		_, agent := r.Lease(t, site.at("/logs"), lease.Rights{Level: lease.Browse, Logs: true})
		agent.Call(t, "browser_click", on(t, agent, "button", "Check")).OK(t)
		rig.Contains(t, agent.Call(t, "browser_logs", nil).OK(t), "console.warning", "low stock", "count", "/missing", "untrusted_web_content")
	})

	t.Run("without the debugger, actions are semantic and say so", func(t *testing.T) {
		tab, agent := r.Lease(t, site.at("/fields"), mayClick)
		// The browser withdraws the debugger while a tab holds another extension's frame, such as a password manager's menu.
		withdraw := fmt.Sprintf(`(async () => {
			globalThis.attach = chrome.debugger.attach
			chrome.debugger.attach = () => Promise.reject(new Error('Cannot access a chrome-extension:// URL of different extension'))
			await chrome.debugger.detach({tabId: %[1]d}); chrome.debugger.onDetach.dispatch({tabId: %[1]d}, 'target_closed') })()`, tab.ChromeID(t))
		rig.Eval[any](t, r.Browser.Worker(), withdraw)
		rig.Contains(t, agent.Call(t, "browser_type", on(t, agent, "textbox", "Name", "text", "plain")).OK(t), "semantic DOM action")
		rig.Contains(t, agent.Call(t, "browser_click", on(t, agent, "checkbox", "Gift wrap")).OK(t), "semantic DOM action")
		wantValue(t, tab, "name1.value + box.checked", "plaintrue")
		rig.Eval[any](t, r.Browser.Worker(), "void (chrome.debugger.attach = attach)")
		rig.Lacks(t, agent.Call(t, "browser_type", on(t, agent, "textbox", "Name", "text", "again")).OK(t), "semantic")
	})
}
