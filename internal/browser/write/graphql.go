package write

import (
	"regexp"
	"strings"

	"bridge/internal/browser/protocol"
)

var (
	graphQLStart = regexp.MustCompile(`^(\s|#.*)*(\{\s*\w|(query|mutation|subscription|fragment)\b[^{]*\{)`)
	graphQLToken = regexp.MustCompile(`(?s:""".*?""")|"(?:[^"\\]|\\.)*"|#.*|[@$]?\w+\s*:?|[{}()]`)
)

// mutationsIn returns the mutations that a field calls, and whether it is a GraphQL document at all.
// Those are the fields at the top of a mutation, since its own name and its aliases can be anything.
func mutationsIn(field protocol.WriteField) (mutations []string, found bool) {
	if field.Name != "" && field.Name != "query" && !strings.HasSuffix(field.Name, ".query") || !graphQLStart.MatchString(field.Value) {
		return nil, false
	}
	depth, arguments, inMutation, anyMutation := 0, 0, false, false
	for _, token := range graphQLToken.FindAllString(field.Value, -1) {
		switch token = strings.TrimSpace(token); {
		case token == "(":
			arguments++
		case token == ")":
			arguments--
		case arguments > 0:
		case token == "{":
			depth++
		case token == "}":
			depth--
			inMutation = inMutation && depth > 0
		case depth == 0 && token == "mutation":
			inMutation, anyMutation = true, true
		case depth == 1 && inMutation && identifier.MatchString(token) && !strings.HasSuffix(token, ":"):
			mutations = append(mutations, token)
		}
	}
	if anyMutation && len(mutations) == 0 {
		return []string{"mutation"}, true
	}
	return mutations, true
}
