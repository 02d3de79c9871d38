package write

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
)

// isReading matches getDeleteOptions, orders.list and tag-search, and not deleteList or saved-search.
func isReading(n name) bool {
	if len(n) == 0 || slices.Contains(n, "or") || slices.Contains(n, "and") {
		return false
	}
	last := n[len(n)-1:]
	if len(n) > 1 && readingVerbs.starts(n) {
		return !namesChange(last) && !slices.Contains([]string{"in", "out", "item", "items"}, last[0]) || n[0] == "get" || n[0] == "fetch"
	}
	return (readingEnds.is(last) || len(n) > 1 && last[0] == "list" && strings.HasSuffix(n[len(n)-2], "s")) && !namesChange(n)
}

func namesChange(n name) bool {
	return commandVerbs.in(n) || editingVerbs.in(n) || effect.OfOperation(strings.Join(n, " ")) != effect.None
}

// isBookkeeping matches markAsRead, remove-edit-lock and save-layout, and not delete-read or grant-read.
func isBookkeeping(n name) bool {
	if len(n) == 0 {
		return false
	}
	if n[len(n)-1] == "lock" {
		return marks.ends(n)
	}
	if n[len(n)-1] == "read" && len(n) > 1 && !slices.Contains(n, "mark") && !slices.Contains(n, "last") && !slices.Contains(n, "is") {
		return false
	}
	named := marks.ends(n) || n[0] == "dismiss" || layoutWords.ends(n) || slices.Contains(n, "viewed")
	return named && !editingCreates(n) && effect.OfOperation(strings.Join(n, " ")) == effect.None
}

func editingCreates(n name) bool { return n[0] == "create" || n[0] == "add" || n[0] == "new" }

// callsOnly reports whether the write has operations, and all pass the test.
func (p *parsed) callsOnly(test func(name) bool) bool {
	return len(p.operations) > 0 && all(p.operations, func(operation string) bool { return test(nameOf(operation)) })
}

func (p *parsed) sharedEndpoint() bool {
	return len(p.route) == 0 || sharedEndpoints.ends(nameOf(p.end())) || scriptSuffix.MatchString(p.address.Path) && !strings.HasSuffix(p.address.Path, ".json")
}

// named reports whether what the write is called passes the test. That is its operation at a shared endpoint.
// Elsewhere it is the route, since the "action" in a new permission or rule is only data.
func (p *parsed) named(test func(name) bool) bool {
	if len(p.operations) > 0 && p.sharedEndpoint() {
		return p.callsOnly(test) && !namesChange(nameOf(p.end()))
	}
	// In /search/7, the search is a stored one.
	last := p.address.Path[strings.LastIndex(strings.TrimRight(p.address.Path, "/"), "/")+1:]
	return !isID(strings.Trim(last, "/")) && test(nameOf(p.end())) && !slices.ContainsFunc(p.operations, isCommand)
}

func (p *parsed) reads() bool { return p.Method == http.MethodPost && !p.graphQL && p.named(isReading) }

func (p *parsed) isTelemetry() bool {
	if p.Via == protocol.ViaPage || p.Via != protocol.ViaBeacon && p.Method != http.MethodPost {
		return false
	}
	// A host's name can give a tracker away, but the application itself may well be called "analytics".
	if !p.Granted && telemetrySites.in(nameOf(p.address.Hostname()+" "+p.address.Path)) {
		return true
	}
	return slices.Contains(p.route, "telemetry") || p.named(func(n name) bool {
		return !namesChange(n) && (telemetryEnds.ends(n) || p.Via == protocol.ViaBeacon && beaconEnds.is(n))
	})
}

func (p *parsed) keepsBooks() bool {
	fields := p.dataNames()
	if p.Method == http.MethodDelete {
		return p.named(func(n name) bool { return len(n) > 1 && n[len(n)-1] == "lock" && marks.ends(n) })
	}
	if p.savesWorkspaceLayout(fields) || p.setsOnlyMarks(fields) {
		return true
	}
	if contentWords.inAny(fields) || p.Body == protocol.BodyLarge {
		return false
	}
	return p.named(isBookkeeping) || p.attachesSession(fields) || p.setsInterface() || p.releasesLock() ||
		p.Method == http.MethodPost && p.shown() && len(fields) == 0 && p.named(checkpointWords.is)
}

// setsOnlyMarks matches {"read": true} and {"meta": {"preferences": …}}, sent to any record.
func (p *parsed) setsOnlyMarks(fields []name) bool {
	fields = slices.DeleteFunc(slices.Clone(fields), func(n name) bool { return len(n) == 1 && n[0] == "id" })
	if len(fields) == 0 || !p.shown() || len(p.operations) > 0 || p.effect() != effect.None {
		return false
	}
	return all(fields, func(n name) bool {
		return slices.Contains(n, "preferences") || slices.Contains(n, "prefs") || len(n) <= 2 && p.Method != http.MethodPost && isBookkeeping(n)
	})
}

// savesWorkspaceLayout matches the saved state of an editor's windows, and not a change to a team's workspace.
func (p *parsed) savesWorkspaceLayout(fields []name) bool {
	inWorkspace := slices.ContainsFunc(p.route[max(len(p.route)-2, 0):], func(part string) bool { return workspaceRoutes[part] })
	if p.Method != http.MethodPut || !inWorkspace || p.Body == protocol.BodyOpaque || p.Body == protocol.BodyText {
		return false
	}
	// A record has flat fields, such as data.name. A layout is deep, or says that it is one.
	flat := func(n name) bool { return len(n) == 2 && n[0] != "metadata" }
	return all(fields, stateFields.starts) && !recordFields.inAny(fields) && (layoutWords.inAny(fields) || !slices.ContainsFunc(fields, flat))
}

// releasesLock matches the beacon with which an editor gives up its lock as it closes.
func (p *parsed) releasesLock() bool {
	return p.Via == protocol.ViaBeacon && p.named(func(n name) bool {
		return len(n) > 0 && (n[len(n)-1] == "unlock" || len(n) > 1 && n[len(n)-1] == "lock" && releasingVerbs.in(n))
	})
}

// interfacePart matches settings that are about the application's own screens, or those of one of its add-ons.
var interfacePart = regexp.MustCompile(`(?i)theme|appearance|editor|shortcut|announcement|(extension|plugin):`)

// setsInterface matches /settings/editor, and not the settings of an account or a project.
func (p *parsed) setsInterface() bool {
	at := slices.IndexFunc(p.route, func(part string) bool { return settingsRoutes[part] })
	return p.Method != http.MethodPost && at >= 0 && at < len(p.route)-1 && interfacePart.MatchString(p.end()) &&
		!strings.HasSuffix(p.end(), "editors") && p.effect() == effect.None
}

// attachesSession matches a page that opens or renews its session with a process on the server.
func (p *parsed) attachesSession(fields []name) bool {
	return sessionRoutes[p.end()] && p.shown() && len(p.operations) == 0 && all(fields, sessionFields.starts) &&
		(len(fields) != 1 || fields[0][0] != "name")
}

// signal matches a message that is only a protocol's word or code, such as "ping", "2" or "40".
var signal = regexp.MustCompile(`(?i)^[\s_]*([2356]|4[01]|[23]probe|ping|pong|heartbeat|keep-?alive)?[\s_]*$`)

func (p *parsed) isChatter() bool {
	switch {
	case p.Body == protocol.BodyNone:
		return true
	case p.Body == protocol.BodyText && len(p.Fields) == 1:
		return signal.MatchString(p.Fields[0].Value)
	case p.Body == protocol.BodyLarge:
		return false
	case slices.Contains(p.operations, "debug_request"):
		// A breakpoint's condition is code.
		conditional := slices.ContainsFunc(p.data, func(field protocol.WriteField) bool {
			return field.Value != "" && (strings.HasSuffix(strings.ToLower(field.Name), "condition") || strings.HasSuffix(field.Name, "logMessage"))
		})
		return p.callsOnly(debugChatter.is) && !conditional
	}
	return p.callsOnly(func(n name) bool {
		return chatter.is(n) || chatter.ends(n) && n[len(n)-1] == "request" || isReading(n) ||
			isBookkeeping(n) && !contentWords.inAny(p.dataNames())
	})
}
