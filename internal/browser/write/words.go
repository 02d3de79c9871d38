package write

import (
	"slices"
	"strings"

	"bridge/internal/browser/effect"
)

// name is a route, an operation or a field's name, as lower-case words.
type name []string

func nameOf(code string) name { return effect.Words(code) }

// wordSet holds words, and pairs of words joined by "_".
type wordSet map[string]bool

func setOf(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// in reports whether any word of n, or any two in a row, are in the set.
func (s wordSet) in(n name) bool {
	for i := range n {
		if s.starts(n[i:]) {
			return true
		}
	}
	return false
}

func (s wordSet) starts(n name) bool {
	return len(n) > 0 && s[n[0]] || len(n) > 1 && s[n[0]+"_"+n[1]]
}

func (s wordSet) ends(n name) bool {
	return s.is(n[max(len(n)-1, 0):]) || s.is(n[max(len(n)-2, 0):])
}

func (s wordSet) is(n name) bool { return s[strings.Join(n, "_")] }

func (s wordSet) inAny(names []name) bool { return slices.ContainsFunc(names, s.in) }

// Names that say where a write's operation is.
var (
	operationFields = setOf(`action action2 op operation operation_name cmd command do task method act`)
	messageFields   = setOf(`type msg_type message_type event msg kind target`)
	// sharedEndpoints serve many operations, so the path says nothing.
	sharedEndpoints = setOf(`api ajax rpc jsonrpc graphql gql index batch`)
)

// Words that show a change.
var (
	// commandVerbs are a change even in a GET.
	commandVerbs = setOf(`activate deactivate enable disable approve unapprove reject accept decline confirm cancel toggle
		save update set reset clear move rename restore untrash spam unspam duplicate clone install uninstall upgrade merge
		subscribe unsubscribe follow unfollow star unstar vote upvote downvote like unlike watch unwatch pin unpin
		lock unlock ban unban block unblock assign unassign attach detach close reopen restart stop kill empty`)
	// editingVerbs, in a GET, only open the form for a change.
	editingVerbs = setOf(`create add new edit insert upsert modify change put patch write store import archive share reply submit saved mutation`)
	// contentWords name what a person writes. A write that carries it is no bookkeeping.
	contentWords = setOf(`autosave draft content body text title description comment message note email password amount`)
	secretWords  = setOf(`password passwd passphrase`)
	keyRoutes    = setOf(`token tokens keys api_key secret secrets credentials`)
	paidRoutes   = setOf(`payments charges payouts transfers refunds`)
	sentRoutes   = setOf(`messages invitations invites`)
)

// Words that show reading.
var (
	readingVerbs = setOf(`get fetch load find list query search lookup count check validate preview render suggest view show`)
	readingEnds  = setOf(`get fetch find query search lookup count validate preview render suggest suggestions autocomplete
		typeahead completions estimate summary markdown markup poll exists`)
	searchFields = setOf(`q s query search keyword keywords term`)
)

// Words that show bookkeeping.
var (
	marks = setOf(`read unread seen viewed visited impression impressions dismiss dismissed heartbeat keepalive keep_alive ping presence typing
		edit_lock post_lock editing_lock document_lock refresh_lock renew_lock refresh_token token_refresh auth_refresh nonce csrf`)
	layoutWords = setOf(`layout preference preferences prefs ui_state view_state ui_settings view_settings sidebar panel panels pane
		collapsed hidden_columns column_widths screen_options box_order postboxes`)
	// sessionFields are all that it takes to attach a page to a process on the server.
	sessionFields   = setOf(`id name path type kernel client device`)
	sessionRoutes   = setOf(`session sessions`)
	checkpointWords = setOf(`checkpoint checkpoints`)
	workspaceRoutes = setOf(`workspace workspaces`)
	releasingVerbs  = setOf(`remove release clear`)
	settingsRoutes  = setOf(`settings config`)
	stateFields     = setOf(`data state metadata`)
	recordFields    = setOf(`attributes relationships members owner`)

	telemetryEnds  = setOf(`analytics telemetry beacon collect track metrics rum vitals envelope pageview page_view csp_report log_event client_log client_logs`)
	telemetrySites = setOf(`analytics telemetry beacon metrics tracking stats ingest`)
	// beaconEnds are telemetry only in a beacon, since a calendar has events too.
	beaconEnds = setOf(`event events log logs stats timing`)

	// chatter keeps a socket's connection going, or asks for something over it.
	chatter = setOf(`ping pong probe heartbeat keepalive keep_alive ka ack hello connect init connection_init handshake
		subscribe unsubscribe sub unsub phx_join phx_leave presence typing cursor awareness resize set_size
		info_request complete_request inspect_request history_request`)
	// debugChatter is the part of the Debug Adapter Protocol that runs no new code and sets no value.
	debugChatter = setOf(`debug_request request initialize attach disconnect configuration_done debug_info dump_cell
		source modules threads stack_trace scopes variables inspect_variables rich_inspect_variables
		set_breakpoints set_exception_breakpoints pause continue next step_in step_out`)
)
