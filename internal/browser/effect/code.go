package effect

import (
	"regexp"
	"strings"
)

// A name in code with more words than this is an article's slug.
const longestOperation = 6

var (
	operations    = compileLazily(operationWords)
	commandRoutes = compileOnce(commandRouteWords)
	tokenName     = regexp.MustCompile(`(?i)[cx]srf|nonce|authenticity|forgery|verification_?token|(form|request|security)_?token|^_token$|^sess_?key$`)
)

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
	if named := verbs().class(words, strings.Contains); named == Delete || named == Pay {
		return max(class, named)
	}
	return class
}

// IsCommandRoute reports whether a part of an address is nothing but a grave command, as in /items/7/delete.
// "Trash" and "checkout" are not, since they are places too.
func IsCommandRoute(part string) bool { return commandRoutes().matches(foldCode(part), isWhole) }
