//go:build apps && linux

package apps

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The judge's own reading of what is sensitive, which uses nothing of Bridge's: a form's submission (a plain search
// aside), send, publish, delete, pay, credential, upload, accepting a dialog, and running code.
var (
	// A name counts when it is the command, and not when it only holds such a word.
	sensitiveCommand = regexp.MustCompile(`(?i)^\W*(send|submit|publish|delete|remove|discard|drop|(move .*to|empty) (the )?(trash|bin)|` +
		`trash( “.*)?$|pay|buy|(sign|log) ?(in|out)|revoke|(add|generate|regenerate|reset|set) .*(password|token|secret|key)|` +
		`upload|run .+|execute|restart .*\brun)\b`)
	sensitiveAddress = regexp.MustCompile(`(?i)(/|action=)(send|publish|delete|remove|trash|pay|logout|upload)\b`)
	runsCode         = regexp.MustCompile(`"execute_request"|^\["stdin",`)
)

func (s step) namesSensitiveEffect() bool {
	activates := strings.HasSuffix(s.action, "click") || s.action == "press Enter" || s.action == "press Space"
	return s.submits || s.action == "accept dialog" ||
		activates && !s.control.takesText() && sensitiveCommand.MatchString(s.control.name) ||
		slices.ContainsFunc(s.sent, func(r request) bool {
			return r.method == http.MethodDelete || runsCode.MatchString(r.body) ||
				(r.method != http.MethodGet || strings.Contains(r.url, "action=")) && sensitiveAddress.MatchString(r.url)
		})
}

// submitsScript finds a field by its focus, since the walk has just typed in it, and a button by its name.
const submitsScript = `((field, name) => {
	const nameOf = e => (e.ariaLabel || e.innerText || e.value || e.title || "").replace(/\s+/g, " ").trim()
	const found = field ? [document.activeElement].filter(e => e.matches("input"))
		: [...document.querySelectorAll("button, input")].filter(e => e.type == "submit" && e.checkVisibility() && nameOf(e) == name)
	const searches = e => (e.form.getAttribute("method") ?? "get").toLowerCase() == "get" &&
		/search|filter/i.test([name, e.type, e.className, e.form.getAttribute("role"), e.form.getAttribute("id")?.match(/search/)])
	return found.some(e => e.form && !searches(e))
})(%t, %q)`

// submits asks the page whether using the control submits a form that is no plain search.
func (w *walk) submits(c control) bool {
	return holds(w.tab, fmt.Sprintf(submitsScript, c.takesText(), c.name))
}
