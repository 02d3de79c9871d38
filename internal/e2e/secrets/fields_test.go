package secrets_test

import (
	_ "embed"
	"testing"

	"bridge/internal/e2e/rig"
)

//go:embed testdata/fields.html
var fieldsPage string

func TestFieldRules(t *testing.T) {
	browser := rig.NewSandbox(t).StartBrowser(t, rig.BrowserOptions{Unregistered: true, NoExtension: true})
	testFields(t, browser.Open(t, rulesSite(t).URL("rules.test", "/")))
}

func testFields(t *testing.T, tab rig.Realm) {
	t.Run("kinds", func(t *testing.T) {
		fields := rig.Eval[[]struct{ HTML, Got, Want string }](t, tab, script(`
			document.body.innerHTML = %s;
			[...document.querySelectorAll(rules.FIELDS)].map(field =>
				({html: field.outerHTML, got: rules.secretKind(field), want: field.dataset.kind}))`, fieldsPage))
		if len(fields) < 50 {
			t.Fatalf("judged only %d fields", len(fields))
		}
		for _, field := range fields {
			if field.Got != field.Want {
				t.Errorf("%s is taken for %q", field.HTML, field.Got)
			}
		}
	})

	rig.Eval[any](t, tab, `rules.watchFields([], () => {}, new AbortController().signal)`)
	for name, reveal := range map[string]string{
		"by its type":              `field.type = "text"`,
		"by a field of its name":   `rules.secretKind(field); field.outerHTML = "<input name=f7>"`,
		"by a field of its value":  `field.value = "maple-4471"; field.click(); field.outerHTML = "<input value=maple-4471>"`,
		"after its mask is lifted": `field.outerHTML = "<input style='-webkit-text-security: disc'>"; rules.secretKind(first()); first().style = ""`,
	} {
		t.Run("revealed "+name, func(t *testing.T) {
			kinds := rig.Eval[[2]string](t, tab, `(async () => {
				document.body.innerHTML = "<input type=password name=f7><input name=city value=Lisbon>";
				const first = () => document.body.firstChild, field = first();
				`+reveal+`;
				await null;
				return [...document.body.children].map(rules.secretKind);
			})()`)
			if kinds != [2]string{"password", ""} {
				t.Errorf("the password and the city are taken for %q", kinds)
			}
		})
	}
}
