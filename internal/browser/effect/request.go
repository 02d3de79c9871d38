package effect

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Request is one that a page is about to send. Its text is redacted page text.
type Request struct {
	Method, URL string
	// Operations are what its parameters or its body call it: "mutation DeleteItem", "items.remove".
	Operations []string
	// Navigates is true if it loads the next page.
	Navigates bool
	// Granted is true if it goes to one of the lease's origins.
	Granted bool
}

func (r Request) String() string {
	return strings.Join(append([]string{r.Method, r.URL}, r.Operations...), " ")
}

var (
	commands    = compileLazily(commandWords)
	changes     = compileOnce(changingWords)
	reads       = compileOnce(readingWords)
	bookkeeping = compileOnce(bookkeepingWords)
	telemetry   = compileOnce(telemetryWords)

	scriptSuffix = regexp.MustCompile(`\.(php|aspx?|do)$`)
)

// OfRequest classes a request. It is Unclassed for a change of no known kind, and None if nothing shows
// a change, since applications also POST to read and to count.
func OfRequest(r Request) Class {
	address, err := url.Parse(r.URL)
	if err != nil {
		address = &url.URL{Path: r.URL}
	}
	route := routeOf(address.Path)
	end := route[max(len(route)-1, 0):]
	class := None
	switch r.Method {
	case http.MethodDelete:
		return Delete
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		// Pages fetch /checkout and /delete-account in order to show them, so only a bare command counts.
		for _, name := range slices.Concat(end, r.Operations) {
			class = max(class, commands().class(foldCode(name), isWhole))
		}
		return class
	case http.MethodPost:
		if r.Navigates {
			return max(Submit, inAddress(r.URL))
		}
		// /checkout/summary only reads.
		if slices.ContainsFunc(end, onlyReads) {
			route = nil
		}
	default:
		class = Unclassed
	}
	for _, name := range slices.Concat(route, r.Operations) {
		class = max(class, inOperation(name))
	}
	words := foldCode(address.Path + " " + strings.Join(r.Operations, " "))
	// A host's name can give a tracker away, but the application itself may well be called "analytics".
	if !r.Granted {
		words = foldCode(address.Hostname()) + words
	}
	if class == Unclassed && bookkeeping().matches(words, strings.Contains) || class != Delete && telemetry().matches(words, strings.Contains) {
		return None
	}
	return class
}

// routeOf returns the parts of a path that can name an operation, which leaves out numbers.
func routeOf(path string) []string {
	return slices.DeleteFunc(strings.Split(scriptSuffix.ReplaceAllString(path, ""), "/"), func(part string) bool {
		return !strings.ContainsFunc(part, unicode.IsLetter)
	})
}

func inOperation(name string) Class {
	if onlyReads(name) {
		return None
	}
	words := foldCode(name)
	if len(strings.Fields(words)) > longestOperation {
		return inAddress(name)
	}
	class := max(inAddress(name), commands().class(words, strings.Contains))
	if changes().matches(words, strings.Contains) {
		return max(class, Unclassed)
	}
	return class
}

// onlyReads reports whether a name is like getDeleteOptions or checkout.summary, and not like deleteList.
func onlyReads(name string) bool {
	words := foldCode(name)
	atAnEnd := func(text, pattern string) bool {
		return strings.HasPrefix(text, pattern) || strings.HasSuffix(text, pattern)
	}
	return reads().matches(words, atAnEnd) && !changes().matches(words, atAnEnd) && commands().class(words, atAnEnd) == None
}
