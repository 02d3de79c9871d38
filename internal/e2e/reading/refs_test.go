package reading

import (
	"fmt"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

func TestRefs(t *testing.T) {
	r := rig.New(t, rig.BrowserOptions{})
	r.Owner.ApproveAll(t)
	// The list keeps its elements and moves the records through them, as one that is keyed by position does.
	list := `<ul id=list></ul><button id=lone onclick="this.textContent += '!'">Count</button>` + ballast + `<script>
		let people = [["Alice", "new"], ["Bob", "new"], ["Carol", "new"]], clicked = [];
		function draw() {
			while (list.children.length > people.length) list.lastChild.remove();
			people.forEach(([name, state], i) => {
				if (!list.children[i]) list.insertAdjacentHTML("beforeend", "<li><b></b> <i></i> <time>10:00:00</time><p><button>Mark</button><button>Drop</button>");
				const [b, em, , { children: [mark, drop] }] = list.children[i].children;
				b.textContent = name;
				em.textContent = state;
				mark.onclick = () => { clicked.push(name); people[i][1] = "seen " + clicked.length; draw() };
				drop.onclick = () => { clicked.push(name); people.splice(i, 1); draw() };
			});
		}
		draw();
		</script>`
	for name, c := range map[string]struct {
		button, between, refusal string
		clickFirst               bool
		want                     string
	}{
		"a clock in the row":           {button: "Mark", between: `list.querySelector("time").textContent = "10:00:01"`, want: "Alice"},
		"a change in another row":      {button: "Mark", between: `people[1][0] = "Zoe"; draw()`, want: "Alice"},
		"its own change to the row":    {button: "Mark", clickFirst: true, want: "Alice,Alice"},
		"its own change to its name":   {button: "Count", clickFirst: true},
		"another record in the row":    {button: "Mark", between: `people.reverse(); draw()`, refusal: "something else"},
		"the list shifted by its drop": {button: "Drop", clickFirst: true, refusal: "new snapshot", want: "Alice"},
		"another name":                 {button: "Count", between: `lone.textContent = "Pay"`, refusal: "another name"},
		"a replaced element":           {button: "Count", between: `lone.outerHTML = lone.outerHTML`, refusal: "gone"},
	} {
		t.Run(name, func(t *testing.T) {
			tab, agent := open(t, r, list)
			click := rig.Args{"ref": agent.Ref(t, "button", c.button)}
			if c.clickFirst {
				agent.Call(t, "browser_click", click).OK(t)
			}
			run(t, tab, c.between)
			if reply := agent.Call(t, "browser_click", click); c.refusal == "" {
				reply.OK(t)
			} else {
				reply.Refused(t, c.refusal)
			}
			if clicked := rig.Eval[string](t, tab, "clicked.join()"); clicked != c.want {
				t.Errorf("the page saw clicks for %q, want %q", clicked, c.want)
			}
		})
	}

	t.Run("a list of plain elements", func(t *testing.T) {
		tab, agent := open(t, r, strings.NewReplacer("<ul", "<div", "</ul", "</div", "<li>", "<div>").Replace(list))
		mark := rig.Args{"ref": agent.Ref(t, "button", "Mark")}
		agent.Call(t, "browser_click", mark).OK(t)
		run(t, tab, `people[1][0] = "Zoe"; people.push(["Dan", "new"]); draw(); list.querySelector("time").textContent = "10:00:01"`)
		agent.Call(t, "browser_click", mark).OK(t)
		// The list is still one when a filter leaves it a single row.
		run(t, tab, `people = people.slice(3); draw()`)
		agent.Call(t, "browser_click", mark).Refused(t, "something else")
		mark["ref"] = rig.FindRef(t, changes(t, agent), "button", "Mark")
		agent.Call(t, "browser_click", mark).OK(t)
		run(t, tab, `people[0][0] = "Eve"; draw()`)
		agent.Call(t, "browser_click", mark).Refused(t, "something else")
		if clicked := rig.Eval[string](t, tab, "clicked.join()"); clicked != "Alice,Alice,Dan" {
			t.Errorf("the page saw clicks for %q", clicked)
		}
	})

	t.Run("a ref never reaches a later page", func(t *testing.T) {
		tab, agent := open(t, r, `<button>Same</button>`)
		old := agent.Ref(t, "button", "Same")
		agent.Call(t, "browser_navigate", rig.Args{"url": rig.Eval[string](t, tab, "location.href") + "?again"}).OK(t)
		agent.Call(t, "browser_click", rig.Args{"ref": old}).Refused(t, "earlier page")
		agent.Call(t, "browser_click", rig.Args{"ref": agent.Ref(t, "button", "Same")}).OK(t)
	})

	t.Run("a feed does not starve a read", func(t *testing.T) {
		_, agent := open(t, r, `<button>Still</button><ul id=feed></ul>`+ballast+`<script>setInterval(() => {
			feed.insertAdjacentHTML("afterbegin", "<li>" + performance.now()); feed.children[20]?.remove() })</script>`)
		ref := agent.Ref(t, "button", "Still")
		for range 10 {
			if text := agent.Snapshot(t); !strings.Contains(text, fmt.Sprintf(`button "Still" [%s]`, ref)) {
				t.Fatalf("the button lost its ref %s:\n%.300s", ref, text)
			}
		}
		agent.Call(t, "browser_click", rig.Args{"ref": ref}).OK(t)
	})
}
