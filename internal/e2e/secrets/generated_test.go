package secrets_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
)

// Each of these gives the paragraph the generated text TEXT. A sheet that cannot be narrowed down hides the faults of
// the others, so each has a page to itself.
var generatingRules = map[string]string{
	"a list of selectors": `<style>b::after, main > :before { content: "TEXT" }</style>`,
	"an escaped class":    `<style>.before\:content-\[x\]::before { content: attr(title) }</style>`,
	"a variable":          `<style>@layer a { @media screen { p { --text: "TEXT" } p::after { content: var(--text) } } }</style>`,
	"nesting":             `<style>main { & > p::after { content: "TEXT" } }</style>`,
	"nested declarations": `<style>p::after { @media screen { content: "TEXT" } }</style>`,
	"a scope":             `<style>@scope (main) { :scope > p::after { content: "TEXT" } }</style>`,
	"keyframes":           `<style>@keyframes show { from, to { content: "TEXT" } } p::after { content: ""; animation: show 1s forwards }</style>`,
	"an import":           `<style>@import "/sheet?SHEET";</style>`,
	"another origin":      `<link rel=stylesheet href="//other.test:PORT/sheet?SHEET">`,
	"an adopted sheet":    `<script>s = new CSSStyleSheet; s.replaceSync('p::after { content: "TEXT" }'); document.adoptedStyleSheets = [s]</script>`,
	"a host":              `<script>p.attachShadow({mode: "closed"}).innerHTML = '<style>:host::after { content: "TEXT" }</style>'</script>`,
	"a slot":              `<script>main.attachShadow({mode: "closed"}).innerHTML = '<style>::slotted(p)::after { content: "TEXT" }</style><slot>'</script>`,
	"many rules":          `<style>` + strings.Repeat(`b::after { content: "b" }`, 60) + `p::after { content: "TEXT" }</style>`,
}

func testGeneratingRules(t *testing.T, studio studio) {
	site := rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text := r.FormValue("text")
		if r.URL.Path == "/sheet" {
			w.Header().Set("Content-Type", "text/css")
			fmt.Fprintf(w, `p::after { content: %q }`, text)
			return
		}
		_, port, _ := strings.Cut(r.Host, ":")
		fill := strings.NewReplacer("TEXT", text, "SHEET", "text="+url.QueryEscape(text), "PORT", port)
		_, _ = fill.WriteString(w, `<!doctype html><main id=main style="color: magenta; font: bold 30px sans-serif">
			<p id=p class="before:content-[x]" title="TEXT"></p></main>`+strings.Repeat("<i></i>", 300)+generatingRules[r.FormValue("rule")])
	}))
	s := studio.show(t, site.URL("stage.test", "/"))
	for rule := range generatingRules {
		for text, shows := range map[string]bool{"Ordinary words": true, "Card " + newMaker(4).card(): false} {
			s.tab.Do(t, chromedp.Navigate(site.URL("stage.test", "/?"+url.Values{"rule": {rule}, "text": {text}}.Encode())))
			if seen := find(s.screenshot(t), magenta); seen.Empty() == shows {
				t.Errorf("by %s, %q shows in %v", rule, text, seen)
			}
		}
	}
}
