package dashboard

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"bridge/assets"
	"bridge/internal/settings"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed style.css
	styleSource string
)

// style has Unix line ends, as it has when a browser hashes it.
var style = strings.ReplaceAll(styleSource, "\r", "")

// contentPolicy allows the page's style and icon, and nothing else.
func contentPolicy() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	icon := template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(assets.Icon))
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
		"icon":  func() template.URL { return icon },
	}).Parse(pageSource))
})

// page is a section's form or, if it has a Message, only that.
type page struct {
	Title, Message, Theme string

	catalog
	// BasePath is the session's path.
	BasePath, Status string
	Paused           bool
	Section          section
	Controls         []control
	// Done says what the last request did, Failure why it did nothing, and Warning what keeps the section from working.
	Done, Failure, Warning string
}

var outcomes = map[string]string{
	"saved":     "Saved. This applies from the next turn.",
	"unchanged": "Nothing was changed.",
	"used":      "This is the default agent from the next run.",
}

func render(w http.ResponseWriter, status int, p page) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pageTemplate().Execute(w, p)
}

// sectionPage serves the form of the section that the path names. submit handles a POST, and returns a key of outcomes.
func (d *Dashboard) sectionPage(submit func(*http.Request, *page) (outcome string, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := page{catalog: d.catalog(), BasePath: "/" + r.PathValue("base") + "/", Theme: d.host.Theme(), Status: d.statusLine(), Paused: d.host.Paused()}
		var err error
		if p.Section, err = p.find(r.PathValue("kind"), r.PathValue("id")); err != nil {
			refuse(w, r, http.StatusNotFound, "No such page", "Go back, and choose from the list.")
			return
		}
		resolved, err := d.host.Config.Resolve(r.Context(), p.Section.Section)
		p.Title, p.Warning = p.Section.Name, strings.Join(lines(err), " ")
		for _, f := range fieldsOf(p.Section.Section) {
			p.Controls = append(p.Controls, newControl(f, resolved))
		}
		if r.Method != http.MethodPost {
			p.Done = outcomes[r.URL.Query().Get("done")]
			render(w, http.StatusOK, p)
		} else if outcome, err := submit(r, &p); err != nil {
			p.Failure = "Nothing was saved: " + err.Error() + "."
			render(w, http.StatusBadRequest, p)
		} else {
			http.Redirect(w, r, p.BasePath+p.Section.Kind+"/"+p.Section.ID+"?done="+outcome, http.StatusSeeOther)
		}
	}
}

func (d *Dashboard) saveSection(r *http.Request, p *page) (string, error) {
	err := r.ParseForm()
	changes := settings.Values{}
	for i := range p.Controls {
		c := &p.Controls[i]
		if value, changed := c.read(r.PostForm); changed {
			changes[c.Key] = value
			if _, fault := p.Section.Check(settings.Values{c.Key: value}); fault != nil {
				c.Fault, err = fault.Error(), errors.New("correct the marked fields, and type any new secret again")
			}
		}
	}
	if err != nil || len(changes) == 0 {
		return "unchanged", err
	}
	return "saved", d.save(r.Context(), p.Section, changes)
}

func (d *Dashboard) useSection(r *http.Request, p *page) (string, error) {
	if p.Section.Kind != harnessKind {
		return "", errors.New("only an agent can be the default")
	}
	return "used", d.use(r.Context(), p.Section)
}
