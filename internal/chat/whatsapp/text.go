package whatsapp

import (
	"strings"

	"golang.org/x/net/publicsuffix"

	"bridge/internal/lazy"
)

const mark = "👾"

var (
	label   = lazy.Regexp(`^[^\pL\pN]*(?:` + mark + `[^\pL\pN]*Agent|Agent\s*·)`)
	markup  = lazy.Regexp("(?m)`" + `|^\s*[*>-] |(?:^|[^\pL\pN])(?:\*.+\*|_.+_|~.+~)`)
	address = lazy.Regexp(`(://[^\s/?#]*|\d+(?:\.\d+){3}(?::\d+)?[/?#])|((?:[\pL\pN_-]+\.)+\pL[\pL\pN-]*[\pL\pN])((?::\d+)?[/?#])?`)
)

// labelled recognises Bridge's own text when it comes back, however it has been reformatted.
func labelled(text string) bool { return label().MatchString(text) }

// Render puts text that WhatsApp would restyle in a monospaced block, since it has no escapes. It uses
// a look-alike for each backtick that could end the block.
func (*transport) Render(harness, text string) string {
	if text = defangLinks(text); markup().MatchString(text) {
		text = "```" + strings.ReplaceAll(text, "`", "ˋ") + "```"
	}
	return mark + " *Agent · " + harness + "*\n\n" + text
}

// defangLinks writes links as example[.]com. The gateway fetches a preview of any link and cannot be told
// not to, which would let a run that has no network send data out in an address.
func defangLinks(text string) string {
	text = address().ReplaceAllStringFunc(text, func(found string) string {
		match := address().FindStringSubmatch(found)
		if match[1] == "" && !isLink(strings.ToLower(match[2]), match[3] != "") {
			return found
		}
		return strings.ReplaceAll(found, ".", "[.]")
	})
	return strings.ReplaceAll(text, "://", "[:]//")
}

// isLink spares names such as README.md, which can carry no data.
func isLink(host string, continues bool) bool {
	ending := host[strings.LastIndexByte(host, '.')+1:]
	_, known := publicsuffix.PublicSuffix("a." + ending)
	return known && (continues || strings.Count(host, ".") > 1 || ending == "com" || ending == "org" || ending == "net")
}
