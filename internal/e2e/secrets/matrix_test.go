package secrets_test

import (
	"encoding/json"
	"fmt"
	"html"
	"image"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/rig"
)

// secret is a made-up secret as a page would show it.
type secret struct {
	kind string
	// lead is ordinary text that comes before value.
	lead, value string
	// inField means that the value has no shape or label of its own: it is secret because a password field holds it.
	inField bool
}

func madeUpSecrets() []secret {
	m := newMaker(5)
	key, lines := m.privateKey()
	return []secret{
		{kind: "card number", value: inFours(m.card(), " ")},
		{kind: "IBAN", value: inFours(m.iban(), " ")},
		{kind: "API key", value: m.apiKey()},
		{kind: "web token", value: m.webToken()},
		{kind: "private key", lead: key[:strings.Index(key, lines[0])-1] + " ", value: lines[0]},
		{kind: "one-time code", lead: "Your verification code is ", value: m.code()},
		{kind: "labelled password", lead: "Password: ", value: m.password()},
		{kind: "header", lead: "Authorization: Bearer ", value: m.text(hex, 32)},
		{kind: "address", lead: "https://ada:", value: m.password() + "@db.test"},
		{kind: "echoed password", value: m.password(), inField: true},
	}
}

// places is a page that holds {text} wherever a page can. Each place has an ordinary word that must still be read.
const places = `<!doctype html><meta charset="utf-8"><title>Inbox {text}</title>
<style>body { font: 12px sans-serif } p { margin: 3px } input, textarea { width: 600px } mark, .secret { background: #f0f }</style>
<div style="height: 12px; width: 90px; background: #0c0"></div>{field}
<p>Paragraph {marked}</p>
<p>Pieces {split}</p>
<table><tr><td>Cell</td><td>{marked}</td></tr></table>
<p><label>Labelled {marked} <input type="checkbox"></label></p>
<p><button type="button" aria-label="Attribute {text}" title="{text}">?</button> <img alt="Picture {text}" src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="></p>
<p><a href="/next?note={query}">Link {marked}</a></p>
<p><input class="secret" aria-label="Hinted" placeholder="{text}"></p>
<p><select class="secret" aria-label="Choice"><option>Option {text}</option></select></p>
<div><template shadowrootmode="open">Open <style>mark { background: #f0f }</style>{marked}</template></div>
<div><template shadowrootmode="closed">Closed <style>mark { background: #f0f }</style>{marked}</template></div>
<iframe src="/frame" height="40" width="620"></iframe><iframe src="http://granted.test:{{port}}/frame" height="40" width="620"></iframe>
<iframe src="http://other.test:{{port}}/frame" height="40" width="620"></iframe>
<form action="/next">
<p><input class="secret" aria-label="Note" name="note" value="{text}"></p>
<p><textarea class="secret" aria-label="Letter">{text}</textarea></p>
<button style="background: #0c0">Send {marked}</button></form>
<button type="button" disabled>Disabled {marked}</button>
<button type="button" onclick="more.innerHTML = document.querySelector('p').innerHTML.replace('Paragraph', 'Later')">Show more</button><p id="more"></p>
<button type="button" onclick="report()">Show details</button>
<script>function report() {
  const text = {json};
  console.log("Logged", text);
  console.log(JSON.stringify({ note: text }));
  console.warn({ note: text });
  setTimeout(() => { throw new Error("Thrown " + text); });
  fetch("/ping?note=" + encodeURIComponent(text)).then(() => { alert("Alerted " + text); window.reported = true; });
}</script>`

func (s secret) site(t *testing.T) *rig.Site {
	text, lead, half := s.lead+s.value, html.EscapeString(s.lead), len(s.value)/2
	// The host of an address is no secret.
	value, host, _ := strings.Cut(s.value, "@")
	if host != "" {
		host = "@" + host
	}
	field := ""
	if s.inField {
		field = `<input class="secret" type="password" aria-label="Password" value="` + s.value + `">`
	}
	fill := strings.NewReplacer(
		"{text}", html.EscapeString(text), "{query}", url.QueryEscape(text), "{json}", script("%s", text), "{field}", field,
		"{marked}", lead+"<mark>"+value+"</mark>"+host,
		"{split}", lead+"<mark><span>"+value[:half]+"</span><b>"+value[half:]+"</b></mark>"+host,
	).Replace
	const style = `<style>body { font: 12px sans-serif } mark { background: #f0f }</style>`
	return rig.NewSite(t, rig.Pages{
		"/": fill(places), "/frame": fill(style + "Framed {marked}"), "/next": fill(style + "<title>Sent {text}</title>Received {marked}"), "/ping": "",
	})
}

// alphanumerics drops percent escapes and all but letters and digits. A regular expression takes seconds over a database.
func alphanumerics(text string) string {
	isHex := func(c byte) bool { return '0' <= c && c <= '9' || 'A' <= c && c <= 'F' }
	var kept []byte
	for i := 0; i < len(text); i++ {
		if c := text[i]; c == '%' && i+2 < len(text) && isHex(text[i+1]) && isHex(text[i+2]) {
			i += 2
		} else if '0' <= c && c <= '9' || 'A' <= c && c <= 'Z' || 'a' <= c && c <= 'z' {
			kept = append(kept, c)
		}
	}
	return string(kept)
}

// leakIn looks for any twelve characters of the secret in a row, however they are spaced or escaped.
func (s secret) leakIn(output string) string {
	value, _, _ := strings.Cut(s.value, "@")
	value, output = alphanumerics(value), alphanumerics(output)
	length := min(len(value), 12)
	for i := range len(value) - length + 1 {
		if at := strings.Index(output, value[i:i+length]); at >= 0 {
			return output[max(0, at-60) : at+length]
		}
	}
	return ""
}

func TestNoOutputHoldsASecret(t *testing.T) {
	studio := newStudio(t, rig.BrowserOptions{Height: 900}, nil)
	for _, secret := range madeUpSecrets() {
		t.Run(secret.kind, func(t *testing.T) { secret.testOutputs(t, studio) })
	}
}

func (s secret) testOutputs(t *testing.T, studio studio) {
	site := s.site(t)
	page := studio.show(t, site.URL("mail.test", "/?note="+url.QueryEscape(s.lead+s.value)), site.Origin("granted.test"))
	prompts := page.Owner.ApproveAll(t)
	check := func(name string, output any, wanted ...string) {
		t.Helper()
		text, isText := output.(string)
		if !isText {
			encoded, err := json.Marshal(output)
			must(t, err)
			text = string(encoded)
		}
		if leak := s.leakIn(text); leak != "" {
			t.Errorf("%s leaks: …%s", name, leak)
		}
		for _, word := range wanted {
			if !strings.Contains(text, word) {
				t.Errorf("%s lacks %q:\n%s", name, word, text)
			}
		}
	}
	call := func(tool string, args rig.Args, wanted ...string) string {
		t.Helper()
		text := page.agent.Call(t, tool, args).Text
		check(fmt.Sprint(tool, " ", args), text, wanted...)
		return text
	}
	checkPicture := func(name string, picture *image.RGBA) {
		var seen tally
		if seen.add(t, picture); seen != (tally{1, 0, 1}) {
			t.Errorf("%s: %+v, with a secret at %v", name, seen, find(picture, magenta))
		}
	}

	snapshot := call("browser_snapshot", nil, "Inbox", "Paragraph", "Pieces", "Cell", "Labelled", "Attribute", "Picture", "Link",
		"Hinted", "Option", "Open", "Closed", "Framed", "withheld", "Note", "Letter", "[redacted ")
	ref := func(name string) rig.Args {
		found := regexp.MustCompile(`"` + name + `.*" \[(\w+)\]`).FindStringSubmatch(snapshot)
		if found == nil {
			t.Fatalf("no control is named %s:\n%s", name, snapshot)
		}
		return rig.Args{"ref": found[1]}
	}
	call("browser_snapshot", rig.Args{"full": true, "urls": true}, "/next?note=")
	call("browser_snapshot", rig.Args{"query": "Paragraph"}, "Paragraph")
	call("browser_snapshot", ref("Note"), "Note")
	checkPicture("the screenshot", page.screenshot(t))
	must(t, page.watch(func(frame *image.RGBA) bool { checkPicture("the mirror", frame); return false }))

	call("browser_click", ref("Show more"), "Later")
	call("browser_click", ref("Disabled"), "disabled")
	call("browser_click", ref("Show details"), "Alerted")
	call("browser_dialog", rig.Args{"accept": true})
	page.tab.Await(t, "window.reported")
	call("browser_logs", nil, "Logged", "Thrown", "/ping?note=")
	tabs, err := page.Owner.API.Tabs(t.Context())
	must(t, err)
	check("the list of tabs", tabs, "Inbox")
	check("the owner's state", page.Owner.State(t), "Inbox")
	call("browser_click", ref("Send"))
	call("browser_snapshot", nil, "Sent", "Received")

	check("the prompts", prompts(), "Send", "Note")
	check("the progress reports", page.agent.Progress.String())
	for _, prompt := range prompts() {
		if prompt.Picture != nil {
			checkPicture("a prompt's picture", toRGBA(prompt.Picture))
		}
	}
	record, err := page.Owner.API.Logs(t.Context(), audit.Query{})
	must(t, err)
	check("the audit record", record, "Send")
	must(t, filepath.WalkDir(string(page.Home), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != "bridge-browser-host" {
			content, _ := os.ReadFile(path)
			check(path, string(content))
			if strings.Contains(string(content), "JFIF") || strings.Contains(string(content), "WEBPVP8") && filepath.Ext(path) != ".js" {
				t.Errorf("%s holds a picture", path)
			}
		}
		return err
	}))
}
