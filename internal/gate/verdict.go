package gate

import "slices"

// keptVerdicts is more than can be answered before a surface looks again.
const keptVerdicts = 256

type verdict struct{ id, words string }

func (g *Gate) noteVerdict(id, words string) {
	g.verdicts = append(g.verdicts[max(0, len(g.verdicts)+1-keptVerdicts):], verdict{id, words})
}

// Verdict says how and where a recent prompt was answered, for the surfaces that still show it.
// It is empty if the prompt was withdrawn, timed out or still waits.
func (g *Gate) Verdict(id string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.IndexFunc(g.verdicts, func(v verdict) bool { return v.id == id }); i >= 0 {
		return g.verdicts[i].words
	}
	return ""
}
