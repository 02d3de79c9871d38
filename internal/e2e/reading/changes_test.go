package reading

import (
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

// ballast makes a page large enough to be walked in parts.
var ballast = strings.Repeat("<p>Filler</p>", 400)

func TestChanges(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	tab, agent := open(t, r, `<style>#menu ul{display:none} #menu:focus-within ul{display:block} .off+p{display:none}</style>
		<p id=line>Idle</p><label id=caption for=field>Name</label><div><input id=field></div><div><input id=box type=checkbox aria-label=Gift></div>
		<div id=menu><button id=opener>File</button><ul><li><a href=/>Export</a></ul></div><i id=flag></i><p>Sibling</p>
		<div id=host></div><div>Your verification code is</div><div id=code>pending</div>
		<ul><li>Tea <span id=stock></span></ul>`+ballast+
		`<script>const root = host.attachShadow({mode: "closed"}); root.innerHTML = "<p>Old</p>"</script>`)
	agent.Snapshot(t)
	for _, step := range []struct{ script, want string }{
		{`line.textContent = "Saved"`, "added:\n Saved\nremoved:\n Idle\n"},
		{`document.body.append("Loose text")`, "added:\n Loose text\n"},
		{`field.value = "Ada"`, "changed:\n textbox \"Name\" [e] = \"Ada\"\n"},
		{`box.checked = true`, "changed:\n checkbox \"Gift\" [e] checked\n"},
		{`caption.textContent = "Alias"`, "added:\n textbox \"Alias\" [e] = \"Ada\"\nremoved:\n textbox \"Name\"\n"},
		{`opener = document.getElementById("opener"); opener.focus()`, "added:\n link \"Export\" [e]\n"},
		{`opener.blur()`, "removed:\n link \"Export\"\n"},
		{`flag.className = "off"`, "removed:\n Sibling\n"},
		{`root.firstChild.textContent = "New"`, "added:\n New\nremoved:\n Old\n"},
		{`code.textContent = "481516"`, "added:\n [redacted one-time code]\nremoved:\n pending\n"},
		{`stock.innerHTML = "<button>Order</button>"`, "added:\n - Tea\n  button \"Order\" [e]\n"},
		{`document.title = "Renamed"`, "title \"Renamed\"\n"},
	} {
		run(t, tab, step.script)
		has(t, changes(t, agent), "\">\n"+step.want+"</untrusted")
	}
	has(t, changes(t, agent), "Nothing changed")

	run(t, tab, `for (let i = 0; i < 3000; i++) line.after(Object.assign(document.createElement("p"), {textContent: "Row " + i}))`)
	if text := changes(t, agent); len(text) > 6000 || !strings.Contains(text, "more new or changed lines") {
		t.Errorf("a large change took %d bytes, and must be short and say what it left out:\n%.300s", len(text), text)
	}
}

// A read with a cursor walks only what changed, so it shows whether that leaves the same page as a whole walk.
func TestPartialWalksMatchWholeOnes(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	tab, agent := open(t, r, `<style>.off{display:none} .ghost{visibility:hidden} .hand{cursor:pointer} .flat{display:inline}</style>
		<main id=area></main>`+ballast+`<script>
		let seed = 7, serial = 0;
		const random = (n) => (seed = (seed * 48271) % 2147483647) % n, pick = (list) => list[random(list.length)];
		const roots = [area];
		const all = () => roots.flatMap((root) => [...root.querySelectorAll("*")]).filter((element) => element.isConnected);
		function make() {
			const holder = document.createElement("div"), word = "w" + serial++;
			holder.innerHTML = pick(["<p>W</p>", "<span>W</span>", "<ul><li>W <button>Go</button><li><div>W</div></ul>", "<h2>W</h2>",
				"<table><tr><td>W<td><a href=#>W</a></table>", "<label>W <input></label>", "<input type=checkbox>", "<nav><div>W</div></nav>",
				"<details><summary>W</summary><p>W</p></details>", "<x-box><b slot=a>W</b>W</x-box>", "<div><div>W</div>W</div>"]).replaceAll("W", word);
			const made = holder.firstChild;
			if (made.localName === "x-box") {
				roots.push(made.attachShadow({mode: "closed"}));
				roots.at(-1).innerHTML = "<div><slot name=a></slot></div><p><slot></slot></p>";
			}
			return made;
		}
		function mutate() {
			const at = pick(all()), other = pick(all());
			pick([
				() => at.append(make()), () => at.before(make()), () => area.append(make()), () => at.remove(),
				() => at.append("t" + serial++), () => at.firstChild?.nodeType === 3 && at.firstChild.appendData("x"),
				() => at.classList.toggle(pick(["off", "ghost", "hand", "flat"])), () => at.toggleAttribute(pick(["open", "inert", "disabled"])),
				() => { at.value = "v" + serial++; at.checked = !at.checked }, () => { at.slot = at.slot ? "" : "a" },
				() => at.getRootNode() === document && other.getRootNode() === document && !other.contains(at) && at.append(other),
			])();
		}
		for (let i = 0; i < 25; i++) area.append(make());
		</script>`)
	agent.Snapshot(t)
	for round := range 60 {
		var partial string
		for range 3 {
			run(t, tab, `for (let i = random(3); i >= 0; i--) mutate()`)
			partial = body(snapshot(t, agent, rig.Args{"full": true, "cursor": "top"}))
		}
		if whole := body(agent.Snapshot(t)); partial != whole {
			t.Fatalf("round %d: partial walks gave\n%s\nbut a whole one gives\n%s", round,
				strings.ReplaceAll(partial, "Filler\n", ""), strings.ReplaceAll(whole, "Filler\n", ""))
		}
	}
}
