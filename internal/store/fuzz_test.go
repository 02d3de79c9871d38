package store

import (
	"regexp"
	"testing"
)

func FuzzParseBaseURL(f *testing.F) {
	for _, seed := range []string{" https://A.test/x/ ", "http://localhost:80", "http://[::1]/", "http://localhost@a.test", "https://a.test/%2f"} {
		f.Add(seed)
	}
	private := regexp.MustCompile(`^(https://[^/@]+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d*)?)(/[^?#\s]*[^/])?$`)
	f.Fuzz(func(t *testing.T, text string) {
		base, err := ParseBaseURL(text)
		if err != nil {
			return
		}
		if again, _ := ParseBaseURL(base); again != base || !private.MatchString(base) {
			t.Fatalf("%q gave %q, and that %q", text, base, again)
		}
	})
}
