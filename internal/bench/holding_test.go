//go:build bench

package bench

import (
	"testing"

	"bridge/internal/e2e/rig"
)

// searching is the median time of a request that the guard judges and lets pass.
const searching = `(async () => {
	const times = [];
	for (let n = 0; n < 500; n++) {
		const began = performance.now();
		const reply = await fetch('/graphql', {method: 'POST', body: JSON.stringify({query: 'query { items(page: ' + n + ') { name } }'})});
		await reply.text();
		times.push(performance.now() - began);
	}
	return times.sort((a, b) => a - b)[times.length / 2];
})()`

// TestHolding times what the guard adds to a request that passes.
func TestHolding(t *testing.T) {
	s := newStage(t)
	tool := bridge(t, s)
	c := tool.start()
	defer tool.stop(c)
	s.load(t, "form")
	tool.click(c, tool.find(t, tool.snapshot(c), "button", "Preview"))
	guarded := rig.Eval[float64](t, s.tab, searching)
	alone := rig.Eval[float64](t, s.Browser.Open(t, s.site.URL("bench.test", "/form")), searching)
	printTable([]string{"", "No lease", "Guarded", "Added"},
		[]string{"A request that passes, ms", figure(alone), figure(guarded), figure(guarded - alone)})
}
