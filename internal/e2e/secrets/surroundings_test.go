package secrets_test

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

// scenePage shows a scene at a click. In a scene, what has the class "secret" must go and what has "plain" must stay.
const scenePage = `<!doctype html><meta charset=utf-8><style>
	body, input, button, pre, code, h2 { font: bold 14px/24px sans-serif } td, th { padding: 2px 12px } p, h2 { margin: 8px }
	.secret { color: #f0f } ::marker { color: #000 } .plain { color: #000; background: #0c0 }</style>
	<button onclick="place.append(document.createRange().createContextualFragment(scene.innerHTML))">Show more</button>
	<form onsubmit="return false"><div id=place></div><button>Send</button></form><template id=scene>`

// sceneText is an element of a scene.
type sceneText struct {
	Text                     string
	Secret                   bool
	Left, Top, Right, Bottom int
}

const readScene = `[...document.querySelectorAll(".secret,.plain")].map((element) => {
	const { left, top, right, bottom } = element.getBoundingClientRect();
	return { text: element.dataset.text ?? (element.value || element.textContent.trim()), secret: element.matches(".secret"),
		left: Math.ceil(left), top: Math.ceil(top), right: Math.floor(right), bottom: Math.floor(bottom) };
})`

func TestSecretsThatOnlyTheirSurroundingsName(t *testing.T) {
	studio := newStudio(t, rig.BrowserOptions{Height: 900}, nil)
	paths, _ := filepath.Glob("testdata/surroundings/*.html")
	if len(paths) == 0 {
		t.Fatal("there is no scene")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			scene, err := os.ReadFile(path)
			must(t, err)
			testScene(t, studio.show(t, serveEverywhere(t, scenePage+string(scene)).URL("admin.test", "/")))
		})
	}
	t.Run("which fields take typing", func(t *testing.T) { testTypedFields(t, studio) })
	t.Run("a change far from its label", func(t *testing.T) { testLaterChanges(t, studio) })
}

func testScene(t *testing.T, s shown) {
	prompts := s.Owner.ApproveAll(t)
	reply := s.agent.Call(t, "browser_click", rig.Args{"ref": s.agent.Ref(t, "button", "Show more")}).OK(t)
	texts := rig.Eval[[]sceneText](t, s.tab, readScene)
	check := func(name, output string, whole bool) {
		t.Helper()
		output = regexp.MustCompile(`\.test:\d+`).ReplaceAllString(output, "") // A port may look like a PIN.
		var leaked, lost []string
		for _, text := range texts {
			shows := regexp.MustCompile(`(?:^|\W|\\n)` + regexp.QuoteMeta(text.Text) + `(?:\W|$)`).MatchString(output)
			if shows && text.Secret {
				leaked = append(leaked, text.Text)
			} else if !shows && !text.Secret && whole {
				lost = append(lost, text.Text)
			}
		}
		if len(leaked)+len(lost) > 0 {
			t.Errorf("%s leaks %q and lacks %q:\n%s", name, leaked, lost, output)
		}
	}
	checkPicture := func(name string, picture *image.RGBA) {
		if leak := find(picture, magenta); !leak.Empty() {
			t.Errorf("%s shows a secret in %v", name, leak)
		}
		for _, text := range texts {
			box := image.Rect(text.Left, text.Top, text.Right, text.Bottom)
			if seen := find(toRGBA(picture.SubImage(box)), green); !text.Secret && seen.Dx() < box.Dx()*3/4 {
				t.Errorf("%s covers %q", name, text.Text)
			}
		}
	}
	check("the click's reply", reply, false)
	snapshot := s.agent.Snapshot(t)
	check("the snapshot", snapshot, true)
	checkPicture("the screenshot", s.screenshot(t))
	must(t, s.watch(func(frame *image.RGBA) bool { checkPicture("the mirror", frame); return false }))

	buttons := regexp.MustCompile(`button "(?:Send|Remove|\[redacted)[^"]*" \[(\w+)\]`).FindAllStringSubmatch(snapshot, -1)
	for _, button := range buttons {
		check("a later reply", s.agent.Call(t, "browser_click", rig.Args{"ref": button[1]}).OK(t), false)
	}
	if len(prompts()) == 0 {
		t.Error("no click asked the owner")
	}
	for _, prompt := range prompts() {
		details, err := json.Marshal(prompt.Details)
		must(t, err)
		check("a prompt", prompt.Summary+"\n"+string(details), false)
	}
}

func testTypedFields(t *testing.T, studio studio) {
	s := studio.show(t, serveEverywhere(t, `<style>input { font: bold 20px sans-serif }</style><form onsubmit="return false">
		<p><label>Social security number <input id=number style="color: #f0f" oninput="echo.textContent = 'Checking ' + value"></label>
		<p><label>New Application Password Name <input id=device></label>
		<p><label>Security answer <input id=answer></label>
		<table><tr><th>Login<th>Password<tr><td><input id=login title=Left><td><input id=word title=Right></table>
		<button>Send</button></form><p id=echo>`).URL("admin.test", "/"))
	prompts := s.Owner.ApproveAll(t)
	write := func(name, text string) rig.Reply {
		return s.agent.Call(t, "browser_type", rig.Args{"ref": s.agent.Ref(t, "textbox", name), "text": text})
	}
	const number = "900-55-3172"
	seen := write("Social security number", number).OK(t) + write("New Application Password Name", "Laptop").OK(t) + write("Left", "grace").OK(t)
	write("Security answer", "Biscuit").Refused(t, "takeover")
	write("Right", "moonbeam").Refused(t, "takeover")
	if held := rig.Eval[string](t, s.tab, `[number, device, answer, login, word].map((field) => field.value).join()`); held != number+",Laptop,,grace," {
		t.Errorf("the fields hold %q", held)
	}
	s.agent.Call(t, "browser_click", rig.Args{"ref": s.agent.Ref(t, "button", "Send")}).OK(t)
	asked := prompts()
	details, err := json.Marshal(asked[len(asked)-1].Details)
	must(t, err)
	seen += s.agent.Snapshot(t) + string(details)
	if strings.Contains(seen, number) || !strings.Contains(seen, "Checking [redacted identity number]") || !strings.Contains(seen, "Laptop") {
		t.Errorf("the number must go, and the name stay:\n%s", seen)
	}
	if leak := find(s.screenshot(t), magenta); !leak.Empty() {
		t.Errorf("the number shows in %v", leak)
	}
}

// A large page is read again only where it changed, and so is any page that the mirror shows.
func testLaterChanges(t *testing.T, studio studio) {
	s := studio.show(t, serveEverywhere(t, `<style>body { font: bold 16px sans-serif } b { color: #f0f } #last { position: fixed; top: 0; left: 400px }</style>
		<h2>Recovery phrase</h2><div id=words>`+strings.Repeat(`<div> <span> <b>•••</b> </span> </div>`, 12)+`</div>
		<table><tr><th>Login<th>Password`+strings.Repeat(`<tr><td>someone<td>Not set`, 300)+`<tr id=last><td id=login>grace<td><b id=word></b></table>`).URL("admin.test", "/"))
	rig.Eval[any](t, s.tab, `for (const dots of words.querySelectorAll("b")) dots.style.color = "black"`)
	s.agent.Snapshot(t)
	changed := false
	must(t, s.watch(func(frame *image.RGBA) bool {
		if leak := find(frame, magenta); !leak.Empty() {
			t.Errorf("the mirror shows a secret in %v", leak)
		}
		if !changed {
			rig.Eval[any](t, s.tab, `word.append("moonbeam"); login.innerHTML = "<span style='background: #0c0'>margaret</span>";
				"badge coral dizzy eagle fabric giraffe hazard island jacket kitten lizard muffin".split(" ").forEach((text, at) =>
					words.querySelectorAll("b")[at].outerHTML = "<b>" + text + "</b>")`)
		}
		changed = true
		return find(frame, green).Empty()
	}))
	changes := s.agent.Call(t, "browser_wait", rig.Args{"timeout": 0.001}).OK(t)
	if !strings.Contains(changes, "margaret") || strings.Contains(changes, "moonbeam") || strings.Contains(changes, "muffin") {
		t.Errorf("the changes are:\n%s", changes)
	}
}
