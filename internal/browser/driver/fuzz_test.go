package driver

import (
	"net/netip"
	"regexp"
	"strconv"
	"testing"
)

// An origin has one spelling, and nothing in it can pass for another part of an address.
func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{
		" HTTPS://Bücher.test:443/a?b#c", "http://[::1]:8080", "http://127.0.0.1:80", "https://a.test@b.test", "https://a.test／.b.test",
		"https://a.test＠b.test", "https://a.test:0443", "http://a.test:65536", "http://0x7f.1", "http://2130706433", "http://[0:0::1]", "http://\u00ad",
	} {
		f.Add(seed)
	}
	numeric := regexp.MustCompile(`(^|\.)(\d+|0x[\da-f]*)\.?$`)
	spelling := regexp.MustCompile(`^https?://(?:\[([\da-f:]+)\]|([^\x00-\x20#%/:<>?@[\\\]^|*A-Z\x7f-\x{10ffff}]+))(?::(0|[1-9]\d{0,4}))?$`)
	f.Fuzz(func(t *testing.T, address string) {
		origin, err := Origin(address)
		if err != nil {
			return
		}
		parts := spelling.FindStringSubmatch(origin)
		if again, _ := Origin(origin + "/page"); again != origin || parts == nil {
			t.Fatalf("%q has the origin %q, and that %q", address, origin, again)
		}
		if port, _ := strconv.Atoi(parts[3]); port > 65535 {
			t.Fatalf("%q has the origin %q", address, origin)
		}
		// A browser reads a name that ends in a number as an IP address.
		if host := parts[1] + parts[2]; parts[1] != "" || numeric.MatchString(host) {
			if ip, err := netip.ParseAddr(host); err != nil || ip.String() != host {
				t.Fatalf("%q has the origin %q, which a browser spells otherwise", address, origin)
			}
		}
	})
}
