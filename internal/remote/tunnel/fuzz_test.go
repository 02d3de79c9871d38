package tunnel

import (
	"net/url"
	"strings"
	"testing"
)

// Where the output is cut makes no difference, and an address is a tunnel's own.
func FuzzOutput(f *testing.F) {
	f.Add("INF |  https://a-b.trycloudflare.com  |\r\n", uint16(20))
	f.Add("https://api.trycloudflare.com/tunnel\nhttps://a.trycloudflare.com.other.test\n", uint16(64))
	f.Fuzz(func(t *testing.T, printed string, cut uint16) {
		read := func(chunks ...string) (address, last string) {
			o := newOutput()
			for _, chunk := range chunks {
				_, _ = o.Write([]byte(chunk))
			}
			close(o.address)
			return <-o.address, o.lastLine()
		}
		at := int(cut) % (len(printed) + 1)
		address, last := read(printed)
		if again, lastAgain := read(printed[:at], printed[at:]); again != address || lastAgain != last || len(last) > longestLine {
			t.Fatalf("got %q and %q whole, but %q and %q in pieces", address, last, again, lastAgain)
		}
		parsed, err := url.Parse(address)
		if _, parent, _ := strings.Cut(parsed.Host, "."); address != "" && (err != nil || parent != domain || parsed.Host == "api."+domain) {
			t.Fatalf("got %q", address)
		}
	})
}
