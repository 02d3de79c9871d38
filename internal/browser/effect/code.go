package effect

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A name in code with more words than this is an article's slug.
const longestOperation = 6

var (
	operations    = compileLazily(operationWords)
	commandRoutes = compileOnce(commandRouteWords)
	tokenName     = regexp.MustCompile(`(?i)[cx]srf|nonce|authenticity|forgery|verification_?token|(form|request|security)_?token|^_token$|^sess_?key$`)
)

var camelHump = regexp.MustCompile(`([a-z])([A-Z])`)

func foldCode(code string) string { return fold(camelHump.ReplaceAllString(code, "$1 $2")) }

// Words splits a name in code, such as "deleteItem" or "mark-as-read", into lower-case words.
func Words(code string) []string { return strings.Fields(foldCode(code)) }

// IsAntiForgeryToken reports whether a parameter of this name guards a change against forged requests.
func IsAntiForgeryToken(name string) bool { return tokenName.MatchString(name) }

// OfOperation returns the sensitive effect that a route or an operation names, or None.
func OfOperation(name string) Class {
	words := foldCode(name)
	if len(strings.Fields(words)) > longestOperation {
		return None
	}
	class := operations().class(words, strings.Contains)
	// Routes in other languages are caught by their gravest verbs.
	if named := foreignVerbs().class(words, strings.Contains); named == Delete || named == Pay {
		return max(class, named)
	}
	return class
}

// IsCommandRoute reports whether a part of an address is nothing but a grave command, as in /items/7/delete.
// "Trash" and "checkout" are not, since they are places too.
func IsCommandRoute(part string) bool { return commandRoutes().matches(foldCode(part), isWhole) }

// OfAddress classes a visit to an address.
func OfAddress(address string) Class {
	if scheme, _, _ := strings.Cut(address, ":"); !slices.Contains([]string{"http", "https", "blob", "data"}, strings.ToLower(scheme)) {
		return Launch
	}
	named, commanded := addressEffects(address)
	if commanded != None {
		return commanded
	}
	if named != None {
		return Unclassed
	}
	return Routine
}

// addressEffects returns the gravest effect that an address mentions, and the gravest that it commands.
func addressEffects(address string) (named, commanded Class) {
	// What a parser would refuse, a server may still act on.
	for part := range strings.FieldsFuncSeq(address, func(r rune) bool { return strings.ContainsRune("/?&;#", r) }) {
		if plain, err := url.QueryUnescape(part); err == nil {
			part = plain
		}
		key, value, isParameter := strings.Cut(part, "=")
		switch {
		case isParameter && slices.Contains([]string{"action", "op", "cmd", "do"}, key):
			commanded = max(commanded, OfOperation(value))
			named = max(named, Unclassed)
		case IsCommandRoute(strings.TrimSuffix(key, ".php")):
			commanded = max(commanded, Submit, OfOperation(key))
		case isParameter && IsAntiForgeryToken(key):
			named = max(named, Unclassed)
		case !isParameter && !strings.Contains(part, "."):
			named = max(named, OfOperation(part))
		}
	}
	return max(named, commanded), commanded
}
