package e2e

import (
	"net/http"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"bridge/internal/e2e/rig"
)

// serveApps serves the installed packages, and under /app/NAME/ a page that runs the script NAME.js.
func serveApps(t *testing.T) *rig.Site {
	dir := rig.NPM(t, "apps")
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("/app/{name}/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`<!doctype html><meta charset=utf-8><main></main><script src=bundle.js></script>`))
	})
	mux.HandleFunc("/app/{name}/bundle.js", func(w http.ResponseWriter, r *http.Request) {
		built := api.Build(api.BuildOptions{
			EntryPoints: []string{filepath.Join(dir, r.PathValue("name")+".js")}, Bundle: true,
			Define: map[string]string{"process.env.NODE_ENV": `"production"`},
		})
		if len(built.Errors) > 0 {
			t.Errorf("bundle %s: %s", r.URL.Path, built.Errors[0].Text)
			return
		}
		_, _ = w.Write(built.OutputFiles[0].Contents)
	})
	return rig.NewSite(t, mux)
}

// refAfter returns the ref of the first line that matches pattern at or after the line that holds anchor.
func refAfter(t *testing.T, snapshot, anchor, pattern string) rig.Args {
	t.Helper()
	found := regexp.MustCompile(`(?s)` + anchor + `.*?` + pattern + `[^\n]*?\[(e\d+)\]`).FindStringSubmatch(snapshot)
	if found == nil {
		t.Fatalf("no %s after %q in:\n%s", pattern, anchor, snapshot)
	}
	return rig.Args{"ref": found[1]}
}

func with(args rig.Args, key string, value any) rig.Args {
	args[key] = value
	return args
}

func TestRealApplications(t *testing.T) {
	site := serveApps(t)
	r := rig.New(t, rig.BrowserOptions{})
	r.Owner.ApproveAll(t)

	// Each script reads the todos from the application's own store.
	const fromKey = `(key => JSON.parse(localStorage[key]))`
	for framework, stored := range map[string]string{
		"react":     fromKey + `('react-todos')`,
		"vue":       fromKey + `('todos-vuejs')`,
		"angularjs": fromKey + `('todos-angularjs')`,
		"backbone":  `app.todos.toJSON()`,
	} {
		t.Run("TodoMVC in "+framework, func(t *testing.T) {
			tab, agent := r.Lease(t, site.URL(framework+".test", "/node_modules/todomvc/examples/"+framework+"/"), mayClick)
			wantTodos := func(want string) {
				t.Helper()
				tab.Await(t, stored+`.map(todo => todo.title + (todo.completed ? ' done' : '')).join() === '`+want+`'`)
			}
			agent.Call(t, "browser_wait", rig.Args{"text": "What needs to be done?"}).OK(t)
			for _, title := range []string{"feed the cat", "walk the dog"} {
				added := agent.Call(t, "browser_type", on(t, agent, "textbox", "What needs to be done?", "text", title, "submit", true))
				rig.Contains(t, added.OK(t), title)
			}
			wantTodos("feed the cat,walk the dog")

			editing := agent.Call(t, "browser_click", with(refAfter(t, agent.Snapshot(t), "", `"walk the dog"`), "double", true)).OK(t)
			agent.Call(t, "browser_type", with(with(refAfter(t, editing, "", "textbox"), "text", "walk the fox"), "submit", true)).OK(t)
			wantTodos("feed the cat,walk the fox")

			agent.Call(t, "browser_click", refAfter(t, agent.Snapshot(t), `"feed the cat"`, "checkbox")).OK(t)
			wantTodos("feed the cat,walk the fox done")

			hovered := agent.Call(t, "browser_hover", refAfter(t, agent.Snapshot(t), "", `"feed the cat"`)).OK(t)
			agent.Call(t, "browser_click", refAfter(t, hovered, "added", "button")).OK(t)
			wantTodos("walk the fox done")
		})
	}

	t.Run("a React form", func(t *testing.T) {
		tab, agent := r.Lease(t, site.URL("app.test", "/app/react-form/"), mayClick)
		agent.Call(t, "browser_wait", rig.Args{"text": "Join"}).OK(t)
		agent.Call(t, "browser_type", on(t, agent, "textbox", "Frozen", "text", "thawed")).Refused(t, "did not keep")
		reply := agent.Call(t, "browser_steps", rig.Args{"steps": []rig.Args{
			on(t, agent, "textbox", "Name", "action", "type", "text", "Ada"),
			on(t, agent, "textbox", "Note", "action", "type", "text", "two\nlines"),
			on(t, agent, "combobox", "Plan", "action", "select", "values", []string{"team"}),
			on(t, agent, "checkbox", "News", "action", "click"),
			on(t, agent, "combobox", "Country", "action", "select", "values", []string{"China"}),
			on(t, agent, "button", "Join", "action", "click"),
		}})
		rig.Contains(t, reply.OK(t), "Welcome, Ada")
		wantValue(t, tab, "JSON.stringify(submitted)", `[{"name":"Ada","plan":"team","news":true,"note":"two\nlines","country":"China"}]`)
	})

	t.Run("ProseMirror and Quill", func(t *testing.T) {
		tab, agent := r.Lease(t, site.URL("app.test", "/app/editors/"), mayClick)
		for _, editor := range []string{"Prose", "Quill"} {
			agent.Call(t, "browser_type", on(t, agent, "textbox", editor, "text", "First line\nSecond 行")).OK(t)
		}
		wantValue(t, tab, `prose.state.doc.textBetween(0, prose.state.doc.content.size, '\n', '\n')`, "First line\nSecond 行")
		wantValue(t, tab, "quill.getText()", "First line\nSecond 行\n")
	})

	t.Run("Shoelace web components", func(t *testing.T) {
		tab, agent := r.Lease(t, site.URL("app.test", "/app/components/"), mayClick)
		agent.Call(t, "browser_type", on(t, agent, "textbox", "Pet", "text", "Rex")).OK(t)
		agent.Call(t, "browser_select", on(t, agent, "combobox", "Kind", "values", []string{"Dog"})).OK(t)
		agent.Call(t, "browser_click", on(t, agent, "checkbox", "Chipped")).OK(t)
		agent.Call(t, "browser_click", on(t, agent, "switch", "Indoor")).OK(t)
		enrol := on(t, agent, "button", "Enrol")
		agent.Call(t, "browser_click", on(t, agent, "button", "Show help")).OK(t)
		agent.Call(t, "browser_wait", rig.Args{"text": "Fill in every field."}).OK(t)
		agent.Call(t, "browser_click", enrol).Refused(t, "covers it")
		agent.Call(t, "browser_click", on(t, agent, "button", "Close")).OK(t)
		agent.Call(t, "browser_wait", rig.Args{"gone": "Fill in every field."}).OK(t)
		agent.Call(t, "browser_click", on(t, agent, "button", "Enrol")).OK(t)
		wantValue(t, tab, "submitted", "pet=Rex&kind=dog&chipped=on&indoor=on")
	})
}
