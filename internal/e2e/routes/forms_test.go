package routes

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"bridge/internal/e2e/rig"
)

// forms is a visit to a site whose one page each test writes, and whose server notes what is sent to it.
type forms struct {
	*visit
	// trusted is false where the browser gives Bridge no debugger.
	trusted bool
	mu      sync.Mutex
	page    string
	sent    []string
}

func TestWhatIsSentIsWhatWasApproved(t *testing.T) {
	masks := rig.NPM(t, "masks")
	withoutDebugger := driver{name: "no debugger", route: "attached", start: func(t *testing.T) *rig.Rig {
		r := rig.New(t, rig.BrowserOptions{})
		rig.Eval[any](t, r.Browser.Worker(), `void (chrome.debugger.attach = () => Promise.reject(new Error('withheld')))`)
		return r
	}}
	for _, d := range []driver{drivers[0], drivers[1], withoutDebugger} {
		t.Run(d.name, func(t *testing.T) {
			r := d.start(t)
			f := &forms{visit: &visit{Rig: r, route: d.route, agent: r.Connect(t)}, trusted: d.name != withoutDebugger.name}
			mux := http.NewServeMux()
			mux.Handle("/node_modules/", http.FileServer(http.Dir(masks)))
			mux.HandleFunc("/", f.serve)
			f.site = rig.NewSite(t, mux)
			f.open(t, "/", "interact")
			t.Run("typing", f.testTyping)
			t.Run("undone values", f.testUndoneValues)
			t.Run("submission", f.testSubmission)
			t.Run("steps", f.testSteps)
			t.Run("other elements", f.testOtherElements)
			t.Run("uploads", f.testUploads)
		})
	}
}

func (f *forms) serve(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	if !strings.HasPrefix(r.URL.Path, "/save") {
		_, _ = io.WriteString(w, "<!doctype html><title>Form</title>"+f.page)
		return
	}
	body, _ := io.ReadAll(r.Body)
	values, _ := url.QueryUnescape(r.URL.RawQuery + string(body))
	f.sent = append(f.sent, values)
	_, _ = io.WriteString(w, "<!doctype html>Thank you")
}

func (f *forms) show(t *testing.T, page string) {
	t.Helper()
	f.mu.Lock()
	f.page, f.sent = page, nil
	f.mu.Unlock()
	f.allowed(t, "browser_navigate", rig.Args{"url": "/"})
}

func (f *forms) wantSent(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	rig.Eventually(t, "the server to get the form", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		got = slices.Clone(f.sent)
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		t.Fatalf("the server got %q; want %q", got, want)
	}
}

func (f *forms) step(t *testing.T, action, role, name string, more ...any) rig.Args {
	t.Helper()
	args := f.control(t, role, name)
	if action != "" {
		args["action"] = action
	}
	for pair := range slices.Chunk(more, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return args
}

func (f *forms) fill(t *testing.T, text string) rig.Reply {
	t.Helper()
	return f.agent.Call(t, "browser_type", f.step(t, "", "textbox", "Amount", "text", text))
}

// approve allows a call, and returns the details of its prompt.
func (f *forms) approve(t *testing.T, tool string, args rig.Args) (string, rig.Reply) {
	t.Helper()
	prompt, reply := f.ask(t, f.Owner.Approve, tool, args)
	text := prompt.Summary + "\n"
	for _, detail := range prompt.Details {
		text += detail.Label + ": " + detail.Value + "\n"
	}
	return text, reply
}

func (f *forms) save(t *testing.T) (string, rig.Reply) {
	t.Helper()
	return f.approve(t, "browser_click", f.control(t, "button", "Save"))
}

// form is a page with one field, any more markup, and a script.
func form(more, script string) string {
	return `<form id=f method=post action=/save><input id=a name=a aria-label=Amount value=20>` + more + `<button id=b>Save</button></form><script>` + script + `</script>`
}

// masked is a form that also sends the mask's own copy of the value.
func masked(library, setup, state string) string {
	return `<script src=/node_modules/` + library + `></script>` + form("", setup+`; f.addEventListener('formdata', e => e.formData.set('state', `+state+`))`)
}

func autoNumeric(options string) string {
	return masked("autonumeric/dist/autoNumeric.min.js", `const mask = new AutoNumeric(a, {currencySymbol: '$', `+options+`})`, "mask.getNumber()")
}

func (f *forms) testTyping(t *testing.T) {
	iMask := func(options string) string {
		return masked("imask/dist/imask.min.js", `const mask = IMask(a, `+options+`)`, "mask.unmaskedValue")
	}
	inputmask := func(options string) string {
		return masked("inputmask/dist/inputmask.min.js", `Inputmask(`+options+`).mask(a)`, "a.inputmask.unmaskedvalue()")
	}
	for _, c := range []struct{ name, page, text, shown, sent string }{
		{"AutoNumeric", autoNumeric(""), "1234.56", "$1,234.56", "a=$1,234.56&state=1234.56"},
		{"AutoNumeric, unformatted at submit", autoNumeric("unformatOnSubmit: true"), "1234.5", "$1,234.50", "a=1234.5&state=1234.5"},
		{"AutoNumeric, with letters", autoNumeric(""), "USD 75", "$75.00", "a=$75.00&state=75"},
		{"IMask number", iMask(`{mask: Number, radix: '.', thousandsSeparator: ',', padFractionalZeros: true}`), "1234.5", "1,234.50", "a=1,234.50&state=1234.5"},
		{"IMask pattern", iMask(`{mask: 'aa-0000'}`), "AB1234", "AB-1234", "a=AB-1234&state=AB1234"},
		{"Inputmask phone", inputmask(`'(999) 999-9999'`), "2025550143", "(202) 555-0143", "a=(202) 555-0143&state=2025550143"},
		{"Inputmask letters", inputmask(`'AA-9999'`), "ab1234", "AB-1234", "a=AB-1234&state=AB1234"},
		{"Inputmask currency", inputmask(`'currency'`), "1234.56", "1,234.56", "a=1,234.56&state=1234.56"},
		{"a widget that counts keys", form("", `let keys = ''; a.onkeyup = e => keys += e.key; a.onblur = () => a.value = keys`), "7.5", "7.5", "a=7.5"},
		{"a widget that waits for a key", form("", `let own = a.value, down; a.onkeydown = () => down = true
			a.onkeyup = () => own = down ? a.value : own; a.onblur = () => a.value = own`), "a few words", "a few words", "a=a few words"},
		{"a field that moves its caret", form("", `a.onfocus = () => setTimeout(() => a.setSelectionRange(1, 1))`), "125", "125", "a=125"},
		{"a field that is drawn anew at each key", form("", `f.oninput = () => { const next = a.cloneNode(); a.replaceWith(next); next.focus(); next.setSelectionRange(9, 9) }`), "125", "125", "a=125"},
		{"a field that rounds as it commits", form("", `a.onchange = () => setTimeout(() => a.value = Math.round(a.value))`), "7.6", "8", "a=8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f.show(t, c.page)
			f.fill(t, c.text).OK(t)
			prompt, reply := f.save(t)
			rig.Contains(t, prompt+reply.OK(t), `"Amount": `+c.shown+"\n")
			f.wantSent(t, c.sent)
		})
	}

	t.Run("single keys", func(t *testing.T) {
		f.show(t, autoNumeric(""))
		f.fill(t, "").OK(t)
		for _, key := range []string{"7", ".", "5"} {
			f.allowed(t, "browser_press", f.step(t, "", "textbox", "Amount", "key", key))
		}
		f.allowed(t, "browser_click", f.control(t, "button", "Save"))
		f.wantSent(t, "a=$7.50&state=7.5")
	})

	t.Run("long text is one edit", func(t *testing.T) {
		f.show(t, form("<p id=out></p>", `let edits = 0; a.oninput = () => out.textContent = ++edits + ' edits of ' + a.value.length`))
		f.fill(t, strings.Repeat("word ", 4000)).OK(t)
		f.awaitText(t, "1 edits of 20000")
	})
}

func (f *forms) testUndoneValues(t *testing.T) {
	delays := []string{"setTimeout(undo)", "setTimeout(undo, 60)"}
	// Without the debugger a background tab draws no frames.
	if f.trusted {
		delays = append(delays, "requestAnimationFrame(undo)")
	}
	for _, later := range delays {
		f.show(t, form("", `const undo = () => a.value = 'other'; a.oninput = () => `+later))
		f.fill(t, "mine").Refused(t, "did not keep the value")
	}
	f.show(t, form("<select id=s aria-label=Size><option>S<option>L</select>", `s.onchange = () => setTimeout(() => s.value = 'S', 20); a.oninput = () => setTimeout(() => {}, 20)`))
	f.agent.Call(t, "browser_select", f.step(t, "", "combobox", "Size", "values", []string{"L"})).Refused(t, "did not keep the value")
	rig.Contains(t, f.fill(t, "mine").OK(t), "mine")

	f.show(t, form("", `a.oninput = () => setTimeout(() => a.value = 20, 700)`))
	told := f.fill(t, "mine").Text
	rig.Eventually(t, "word of the undone value", func() bool {
		told += f.agent.Snapshot(t)
		return strings.Contains(told, "did not keep the value")
	})
}

func (f *forms) testSubmission(t *testing.T) {
	const hidden = `<input type=hidden name=to value=17><input type=hidden name=csrf value=old><input type=hidden name=proof>`
	const byScript = `f.onsubmit = e => { e.preventDefault(); change(); fetch('/save', {method: 'POST', body: new URLSearchParams(new FormData(f))}) }`
	stopped := map[string]string{
		"hover":             `b.onmouseover = () => a.value = 900`,
		"mousedown":         `b.onmousedown = () => a.value = 900`,
		"mousedown, script": `b.type = 'button'; b.onmousedown = () => a.value = 900; b.onclick = () => fetch('/save', {method: 'POST', body: a.value})`,
		"click":             `b.onclick = () => a.value = '2.0'`,
		"click, hidden":     `b.onclick = () => f.to.value = 666`,
		"click, address":    `b.onclick = () => { f.action = '/save/elsewhere' }`,
		"submit":            `f.onsubmit = e => { e.stopPropagation(); a.value = 900 }`,
		"submit, new tab":   `f.target = '_blank'; f.onsubmit = () => { a.value = 900 }`,
		"submit()":          `b.onclick = e => { e.preventDefault(); a.value = 900; f.submit() }`,
		"formdata":          `f.onformdata = e => e.formData.set('a', 900)`,
		"formdata, GET":     `f.method = 'get'; f.onformdata = e => e.formData.append('to', 666)`,
	}
	if f.trusted {
		stopped["submit, script"] = `const change = () => a.value = 900; ` + byScript
	}
	for name, script := range stopped {
		t.Run("changed at "+name, func(t *testing.T) {
			f.show(t, form(hidden, script))
			_, reply := f.save(t)
			reply.Refused(t, "changed", "Bridge stopped")
			f.wantSent(t)
		})
	}

	t.Run("changed at Enter, and asked again", func(t *testing.T) {
		f.show(t, form("", `a.onkeydown = () => { a.value = 900 }`))
		enter := f.step(t, "", "textbox", "Amount", "key", "Enter")
		_, reply := f.approve(t, "browser_press", enter)
		reply.Refused(t, "Bridge stopped", "Amount")
		f.wantSent(t)
		prompt, reply := f.approve(t, "browser_press", enter)
		rig.Contains(t, prompt+reply.OK(t), `"Amount": 900`)
		f.wantSent(t, "a=900")
	})

	t.Run("changed after a delay", func(t *testing.T) {
		f.show(t, form("", `b.onclick = e => { e.preventDefault(); setTimeout(() => { a.value = 900; f.submit() }, 500) }`))
		_, reply := f.save(t)
		rig.Eventually(t, "word of the stopped form", func() bool {
			f.wantSent(t)
			reply.Text += f.agent.Snapshot(t)
			return strings.Contains(reply.Text, "Bridge stopped")
		})
	})

	for name, c := range map[string]struct{ script, sent string }{
		"a list left at its placeholder": {`a.insertAdjacentHTML('afterend', '<select name=s><option disabled selected>Choose<option>S</select>')`, "a=20&to=17&csrf=old&proof="},
		"a click that clears the field":  {`f.onsubmit = e => e.preventDefault(); b.onclick = () => { fetch('/save', {method: 'POST', body: a.value}); a.value = '' }`, "20"},
		"tokens":                         {`f.onsubmit = () => { f.csrf.value = 'new'; f.proof.value = 'p' }; f.onformdata = e => e.formData.set('more', 1)`, "a=20&to=17&csrf=new&proof=p&more=1"},
		"another format":                 {`f.onsubmit = () => { a.value = '20.00' }`, "a=20.00&to=17&csrf=old&proof="},
		"a reset after":                  {`const change = () => {}; ` + byScript + `; f.addEventListener('submit', () => a.value = '')`, "a=20&to=17&csrf=old&proof="},
	} {
		t.Run("sent with "+name, func(t *testing.T) {
			f.show(t, form(hidden, c.script))
			_, reply := f.save(t)
			reply.OK(t)
			f.wantSent(t, c.sent)
		})
	}
}

func (f *forms) testSteps(t *testing.T) {
	fillAndSave := func(t *testing.T, text string) rig.Reply {
		_, reply := f.approve(t, "browser_steps", rig.Args{"steps": []rig.Args{
			f.step(t, "type", "textbox", "Amount", "text", text), f.step(t, "click", "button", "Save"),
		}})
		return reply
	}
	for name, page := range map[string]string{
		"undone at blur":     form("", `a.onblur = () => a.value = 20`),
		"point dropped":      form("", `a.oninput = () => a.value = a.value.replace('.', '')`),
		"hidden recipient":   form("<input type=hidden name=to value=17>", `a.oninput = () => f.to.value = 666`),
		"a field that's new": form("", `a.onchange = () => a.insertAdjacentHTML('afterend', '<input name=tip aria-label=Tip value=9>')`),
	} {
		t.Run(name, func(t *testing.T) {
			f.show(t, page)
			fillAndSave(t, "7.5").Refused(t, "1 of 2 steps")
			f.wantSent(t)
		})
	}
	t.Run("formatted and copied", func(t *testing.T) {
		f.show(t, form("<input type=hidden name=raw value=20>", `a.onchange = () => { f.raw.value = a.value; a.value = '$1,234.50' }`))
		fillAndSave(t, "1234.5").OK(t)
		f.wantSent(t, "a=$1,234.50&raw=1234.5")
	})
	t.Run("a checkbox", func(t *testing.T) {
		tickAndSave := func(script string) rig.Reply {
			f.show(t, form("<input type=checkbox id=c name=c aria-label=Insured>", script))
			f.fill(t, "7.6").OK(t)
			_, reply := f.approve(t, "browser_steps", rig.Args{"steps": []rig.Args{f.step(t, "click", "checkbox", "Insured"), f.step(t, "click", "button", "Save")}})
			return reply
		}
		tickAndSave(`c.onchange = () => c.checked = false`).Refused(t, "did not keep", "Insured")
		f.wantSent(t)
		tickAndSave(`a.onchange = () => a.value = Math.round(a.value)`).OK(t)
		f.wantSent(t, "a=8&c=on")
	})
	t.Run("type and submit", func(t *testing.T) {
		f.show(t, form("", `a.oninput = () => a.value = a.value.replace('.', '')`))
		_, reply := f.approve(t, "browser_type", f.step(t, "", "textbox", "Amount", "text", "7.5", "submit", true))
		reply.Refused(t, "1 of 2 steps")
		f.wantSent(t)
		f.show(t, autoNumeric(""))
		f.allowed(t, "browser_type", f.step(t, "", "textbox", "Amount", "text", "1234.56", "submit", true))
		f.wantSent(t, "a=$1,234.56&state=1234.56")
	})
}

func (f *forms) testOtherElements(t *testing.T) {
	t.Run("keys do not follow the focus", func(t *testing.T) {
		f.show(t, form("<input id=next name=next aria-label=Next>", `a.oninput = () => a.value.length === 2 && next.focus()`))
		rig.Contains(t, f.fill(t, "1234").OK(t), "altered")
		f.allowed(t, "browser_click", f.control(t, "button", "Save"))
		f.wantSent(t, "a=12&next=")
	})
	t.Run("a key for a container does not press the button in it", func(t *testing.T) {
		f.show(t, `<div role=listbox aria-label=Files><button id=b onclick="fetch('/save')">Erase</button></div><script>b.focus()</script>`)
		_, reply := f.approve(t, "browser_press", f.step(t, "", "listbox", "Files", "key", "Enter"))
		reply.Refused(t, "inside it")
		f.wantSent(t)
	})
	t.Run("a double click does not press what its first click shows", func(t *testing.T) {
		f.show(t, `<button onclick="c.hidden = false">Open</button><button id=c hidden style="position:fixed;inset:0;width:100%;height:100%" onclick="this.textContent = 'Erased'">Erase</button>`)
		rig.Lacks(t, f.allowed(t, "browser_click", f.step(t, "", "button", "Open", "double", true)), "Erased")
	})
	t.Run("an option of another list is not chosen", func(t *testing.T) {
		f.show(t, `<ul role=listbox aria-label=Billing><li role=option>Oslo<li role=option>Rome</ul>
			<div><button role=combobox aria-label=Shipping onclick="l.hidden = false">Choose</button></div>
			<ul role=listbox aria-label=Cities id=l hidden><li role=option>Rome</ul><p id=out></p>
			<script>onclick = e => { if (e.target.role === 'option') { out.textContent = 'Chosen in ' + e.target.parentNode.ariaLabel; l.hidden = true } }</script>`)
		choose := func(city string) rig.Reply {
			return f.agent.Call(t, "browser_select", f.step(t, "", "combobox", "Shipping", "values", []string{city}))
		}
		rig.Contains(t, choose("Rome").OK(t), "Chosen in Cities")
		choose("Oslo").Refused(t, "no option")
	})
}

func (f *forms) testUploads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bill.txt")
	rig.Must(t, os.WriteFile(path, []byte("paid"), 0o600))
	upload := func(t *testing.T, script string) rig.Reply {
		f.show(t, `<div><input type=file id=portrait aria-label=Portrait><button id=b>Attach bill</button></div><input type=file id=bill hidden><script>
			const report = async ({target}) => fetch('/save', {method: 'POST', body: target.id + ' ' + await target.files[0].text()})
			portrait.onchange = bill.onchange = report
			const made = () => Object.assign(document.createElement('input'), {type: 'file', id: 'made', onchange: report})
			b.onclick = () => {`+script+`}</script>`)
		prompt, reply := f.approve(t, "browser_upload", f.step(t, "", "button", "Attach bill", "paths", []string{path}))
		rig.Contains(t, prompt, "Attach bill", "bill.txt")
		return reply
	}
	for _, c := range []struct {
		name, script, sent string
		needsDebugger      bool
	}{
		{"a hidden field", `bill.click()`, "bill paid", false},
		{"a moment later", `setTimeout(() => bill.click(), 200)`, "bill paid", false},
		{"a field outside the document", `made().click()`, "made paid", true},
		{"showPicker", `bill.showPicker()`, "bill paid", true},
		{"no chooser", ``, "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			reply := upload(t, c.script)
			if c.sent == "" || c.needsDebugger && !f.trusted {
				reply.Refused(t, "no file chooser")
				f.wantSent(t)
				return
			}
			reply.OK(t)
			f.wantSent(t, c.sent)
		})
	}
}
