package chat

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// intent is what the owner's words ask for.
type intent int

const (
	unclear intent = iota
	allow
	deny
	abort
	// offer and choose come with a value, as deny may with its reason.
	offer
	choose
)

// reply is a message that is about a prompt.
type reply struct {
	Message
	intent intent
	// code is the prompt that it names, if it names one.
	code, value string
	// candidates are the prompts that were visible when it came.
	candidates []*shown
	// unambiguous is true if an answer with no code or quote can only be meant for the one candidate.
	unambiguous bool
}

func wordsOf(text string) []string {
	words := strings.Fields(strings.ToLower(text))
	for i, word := range words {
		// "ok?" is a question, and "-1" is no yes.
		if !strings.ContainsAny(word, "?？¿") && !strings.Contains(word, "-1") {
			words[i] = strings.TrimFunc(word, unicode.IsPunct)
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func meaning(word string) intent {
	switch word {
	case "y", "yes", "yeah", "yep", "ok", "okay", "approve", "approved", "allow", "go", "1":
		return allow
	case "n", "no", "nope", "deny", "denied", "reject", "0", "2":
		return deny
	case "cancel", "abort", "stop", "kill", "halt":
		return abort
	}
	return unclear
}

// intentOf takes only a whole answer: "go away" and "yes, but not that" are unclear.
func intentOf(words []string) intent {
	if len(words) == 1 || len(words) == 2 && (words[1] == "please" || words[1] == "thanks") {
		return meaning(words[0])
	}
	return unclear
}

func isCancel(text string) bool { return intentOf(wordsOf(text)) == abort }

// read finds a message's intent, and the code in it. isCode tells a code from a word.
func read(message Message, isCode func(string) bool) reply {
	r := reply{Message: message}
	verb, rest := firstWord(message.Text)
	if r.intent = map[string]intent{"/approve": allow, "/deny": deny, "/offer": offer, "/choose": choose}[strings.ToLower(verb)]; r.intent != unclear {
		r.code, r.value = firstWord(rest)
		r.code = strings.ToLower(r.code)
		return r
	}
	words := wordsOf(message.Text)
	if at := slices.IndexFunc(words, isCode); at >= 0 {
		r.code = words[at]
		words = slices.Delete(words, at, at+1)
	}
	r.intent = intentOf(words)
	// A reason counts only after "no CODE": "no problem, go ahead" is no denial.
	if code, reason := firstWord(rest); r.intent == unclear && intentOf(wordsOf(verb)) == deny && slices.Equal(wordsOf(code), []string{r.code}) {
		r.intent, r.value = deny, reason
	}
	return r
}

// match reports whether a message is about a prompt, rather than a new prompt, a command or a note.
func (i *inbox) match(message Message) (reply, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.sweep()
	r := read(message, func(word string) bool { return i.byCode(word) != nil || !i.closed[word].IsZero() })
	r.candidates = slices.DeleteFunc(slices.Clone(i.open), func(s *shown) bool { return s.visible.IsZero() })
	if len(i.open) == 1 && len(r.candidates) == 1 {
		// A message's time is in whole seconds.
		r.unambiguous = !i.open[0].needsCode && !message.Sent.Before(i.open[0].visible.Truncate(time.Second))
	}
	words := wordsOf(message.Text)
	command, _ := parseCommand(message)
	switch {
	case message.File != nil || message.Text == "":
		return r, false
	case r.code != "" && r.intent != unclear:
		return r, true
	case command != "" && strings.HasPrefix(message.Text, "/"):
		return r, false
	case len(i.open) == 0:
		late := (r.intent == allow || r.intent == deny) && time.Since(i.lapsed) < lateAnswerWindow
		return r, late
	case slices.ContainsFunc(i.open, func(s *shown) bool { return s.own }):
		return r, true
	}
	// Another caller's prompt does not hold the conversation up.
	return r, !message.Addressed || message.Quoted != "" || r.code != "" || len(words) > 0 && meaning(words[0]) != unclear
}
