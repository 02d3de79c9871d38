package secrets_test

import (
	"flag"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

var (
	savedPages = flag.String("pages", "testdata/ordinary", "a folder of saved HTML pages that hold no secret")
	examples   = flag.String("examples", `$.`, "a pattern for the text before each example credential that those pages hold")
)

var redacted = regexp.MustCompile(`\[redacted [\w -]+\]`)

// sealed keeps a saved page from running scripts or fetching anything.
const sealed = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"

func TestOrdinaryPagesStayReadable(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*savedPages, "*.html"))
	if len(paths) == 0 {
		t.Fatalf("%s holds no .html file; give -pages an absolute path", *savedPages)
	}
	site := rig.NewSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", sealed)
		http.FileServer(http.Dir(*savedPages)).ServeHTTP(w, r)
	}))
	studio := newStudio(t, rig.BrowserOptions{}, nil)
	isExample := regexp.MustCompile("(?:" + *examples + ")$")
	var words, eaten int
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := studio.show(t, site.URL("saved.test", "/"+filepath.Base(path)))
			words += len(strings.Fields(rig.Eval[string](t, s.tab, "document.body.innerText")))
			snapshot := s.agent.Call(t, "browser_snapshot", rig.Args{"full": true, "urls": true}).OK(t)
			for _, at := range redacted.FindAllStringIndex(snapshot, -1) {
				lead := snapshot[max(0, at[0]-80):at[0]]
				if !isExample.MatchString(lead) {
					eaten++
				}
				t.Logf("%q", lead+snapshot[at[0]:min(len(snapshot), at[1]+40)])
			}
		})
	}
	t.Logf("%d ordinary passages were redacted in %d words", eaten, words)
	if eaten*10_000 >= words {
		t.Error("that is 1 or more for each 10,000 words")
	}
}
