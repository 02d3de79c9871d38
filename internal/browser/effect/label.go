package effect

import (
	"regexp"
	"strings"
)

// A label with more words than this is a headline, not a command.
const longestCommand = 6

var (
	verbs         = compileLazily(verbWords)
	nouns         = compileLazily(nounWords)
	foreignVerbs  = compileLazily(foreignWords)
	icons         = compileLazily(iconWords)
	confirmations = compileOnce(confirmingWords)
	dismissals    = compileOnce(dismissingWords)
	viewing       = compileOnce(viewingWords)
	searching     = compileOnce(searchWords)

	// These work on folded text.
	preamble  = regexp.MustCompile(`^( (yes|ok|please|permanently|really|force|bulk|quick|re|i want to|proceed to|continue to))+ `)
	nounTail  = regexp.MustCompile(` (now|it|this|all|selected|funds|money)( .*)?$`)
	toTrash   = regexp.MustCompile(`^ move .*to (the )?(trash|bin) `)
	newSecret = regexp.MustCompile(`^ (add|new|create|generate|regenerate|rotate|reset|set|change|update) (\S+ ){0,3}(password|token|secret|key|credentials?) `)

	// quotation matches the name of what a command acts on, as in: Delete “Send more money”.
	quotation = regexp.MustCompile(`\s["“„«「(].*`)
	joiner    = regexp.MustCompile(`(?i) (and|then|&|\+) `)
	// participle marks "Sent" and "Deleted" in scripts where the command is part of that word.
	participle = regexp.MustCompile(`已|済み?|[된됨]|함$|箱|トレイ`)
)

// commandIn returns the sensitive effect that a label commands: "Send now" and "Save and publish", but not "Sent" or "How to pay".
func commandIn(label string) Class {
	class := None
	for _, clause := range joiner.Split(quotation.ReplaceAllString(strings.TrimSpace(label), ""), -1) {
		words := preamble.ReplaceAllString(fold(clause), " ")
		class = max(class, verbs().class(words, strings.HasPrefix))
		if toTrash.MatchString(words) {
			class = max(class, Delete)
		} else if newSecret.MatchString(words) {
			class = max(class, Credential)
		}
		if len(strings.Fields(words)) <= longestCommand && !participle.MatchString(clause) {
			class = max(class, foreignVerbs().class(words, atAnEnd))
		}
	}
	return class
}

// buttonCommandIn is commandIn for a control that leads nowhere, on which a noun is a command too.
func buttonCommandIn(label string) Class {
	words := fold(quotation.ReplaceAllString(strings.TrimSpace(label), ""))
	return max(commandIn(label), nouns().class(nounTail.ReplaceAllString(words, " "), isWhole))
}

// atAnEnd matches a verb that starts or ends a label, or stands anywhere in one whose words are not set apart.
func atAnEnd(text, pattern string) bool {
	if pattern[0] != ' ' {
		return strings.Contains(text, pattern)
	}
	lastWord := text[max(strings.LastIndex(strings.TrimRight(text, " "), " "), 0):]
	return strings.HasPrefix(text, pattern) || strings.HasPrefix(lastWord, pattern) || strings.HasSuffix(text, pattern)
}

// inText finds an effect that running text names.
func inText(text string) Class {
	words := fold(text)
	return max(verbs().class(words, strings.Contains), foreignVerbs().class(words, strings.Contains))
}

func dismisses(name string) bool { return dismissals().matches(fold(name), isWhole) }

func confirms(name string) bool {
	words := fold(name)
	return confirmations().matches(words, isWhole) || strings.HasPrefix(words, " yes ")
}
