package driver

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const longestAddress = 32 << 10

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Origin returns the exact origin of an HTTP(S) address, spelled as a browser spells it.
func Origin(address string) (string, error) {
	refuse := func(why string) (string, error) {
		return "", fmt.Errorf("the address %s; write it like https://example.com/page", why)
	}
	parsed, err := url.Parse(strings.TrimSpace(address))
	switch {
	case len(address) > longestAddress:
		return refuse("is longer than 32 kB")
	case err != nil:
		return refuse("is malformed")
	case defaultPorts[parsed.Scheme] == "" || parsed.Hostname() == "":
		return refuse("is not an HTTP(S) address")
	case parsed.User != nil:
		return refuse("holds a user name, which can disguise the site")
	}
	host, valid := spellHost(parsed.Hostname())
	if !valid {
		return refuse("has no valid host name")
	}
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme]), 10, 16)
	if err != nil {
		return refuse("has no valid port")
	}
	if spelled := strconv.FormatUint(port, 10); spelled != defaultPorts[parsed.Scheme] {
		host += ":" + spelled
	}
	return parsed.Scheme + "://" + host, nil
}

// notAName has the delimiters into which IDNA turns their look-alikes, and a last label that is a number:
// a browser reads 0x7f.1 as 127.0.0.1.
var notAName = regexp.MustCompile(`^$|[\x00-\x20\x7f#%*/:<>?@[\\\]^|]|(^|\.)(\d+|0x[\da-f]*)\.?$`)

func spellHost(name string) (host string, valid bool) {
	switch ip, err := netip.ParseAddr(name); {
	case err != nil:
	case ip.Is4():
		return ip.String(), true
	default:
		return "[" + ip.String() + "]", ip.Zone() == "" && !ip.Is4In6()
	}
	host, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false)).ToASCII(name)
	return host, err == nil && utf8.ValidString(name) && !notAName.MatchString(host)
}

// Site names an origin for people. It drops "https://" and keeps "http://", which is worth noticing.
func Site(origin string) string {
	if origin == "" {
		return "a page that is not a web site"
	}
	return strings.TrimPrefix(origin, "https://")
}

// Sites names several origins for people.
func Sites(origins []string) string {
	return strings.ReplaceAll(strings.Join(origins, ", "), "https://", "")
}
