package clip

import (
	"io"
	"strings"
	"testing"
)

func TestTailKeepsTheEndInBoundedMemory(t *testing.T) {
	tail, whole := &Tail{Max: 10}, ""
	for size := range 50 {
		piece := strings.Repeat(string(rune('A'+size)), size%25)
		_, _ = io.WriteString(tail, piece)
		whole += piece
		if want := whole[max(len(whole)-10, 0):]; tail.String() != want || len(tail.kept) > 20 {
			t.Fatalf("got %q of %d bytes kept, want %q", tail, len(tail.kept), want)
		}
	}
}
