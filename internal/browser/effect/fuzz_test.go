package effect

import (
	"slices"
	"testing"
)

// Neither invisible characters nor more of an address make an effect look smaller.
func FuzzWording(f *testing.F) {
	f.Add("Delete account", "/cart/checkOut?step=2", uint8(3))
	f.Add("支払う", "/a%zz/remove", uint8(1))
	f.Fuzz(func(t *testing.T, name, path string, at uint8) {
		letters := []rune(name)
		disguised := string(slices.Insert(slices.Clone(letters), int(at)%(len(letters)+1), '\u200b'))
		if plain := commandIn(string(letters)); commandIn(disguised) != plain {
			t.Errorf("%q is %v, and %+q is %v", name, plain, disguised, commandIn(disguised))
		}
		if address := "https://a.test/delete/" + path; OfAddress(address) < Delete {
			t.Errorf("%q is %v", address, OfAddress(address))
		}
	})
}
