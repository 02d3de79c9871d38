package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"bridge/internal/store"
)

// FileSection declares settings.toml. An agent may be able to edit that file, so no field of it may widen access.
var FileSection = Section{Name: "settings.toml", Fields: []Field{
	{Key: "approval_timeout", Title: "Time to answer", Description: "A request that you leave alone for this long is denied.",
		Help: "It takes `1s` to `60m`.", Default: "5m", parse: durationUpTo(time.Hour)},
	{Key: "lease_duration", Title: "Time on a tab", Description: "An agent loses a tab after this long, unless you extend it.",
		Help: "It takes `1s` to `30m`.", Default: "30m", parse: durationUpTo(30 * time.Minute)},
	{Key: "keep_activity", Title: "Keep activity", Description: "Older entries are deleted. Only days on which Bridge runs count.",
		Help: "The [audit record](soak.md#retention) is kept `forever`, or for `7d` or more.", Default: "forever", parse: parseDays},
	{Key: "theme", Title: "Appearance", Description: "For the window and the approval dialog.", Default: "system", Choices: themes, parse: parseTheme},
	{Key: "notifications", Title: "Notifications", Description: "Announce each request that waits for you.", Default: true},
	{Key: "keep_awake", Title: "Keep awake", Description: "While remote access is on, this computer does not sleep when idle.", Default: true},
	{Key: "cloudflared", Help: "The tunnel program, in place of the one on `PATH` or the download.", Default: "", parse: parseProgram},
	{Key: "public_url", Help: "Your own proxy's HTTPS address, in place of the tunnel. A pairing then needs `remote_port` too.", Default: "", parse: parsePublicURL},
	{Key: "remote_port", Help: "The remote door's port. Without it, a pairing takes any and `foreground` 8078.", Default: 0, parse: parsePort},
	{Key: "site", Help: "Each `[[site]]` table has a `host`, and the MCP server or API to `use` for it [in place of a browser](routes.md#the-order).", Default: []Site(nil), parse: parseSites},
	{Key: "remote_browser", Help: "The `[remote_browser]` table names a [provider of browsers](routes.md#remote).", Default: RemoteBrowser{}, parse: parseRemoteBrowser},
}}

var themes = []any{"system", "light", "dark"}

// Preferences are the contents of settings.toml.
type Preferences struct {
	ApprovalTimeout, LeaseDuration time.Duration
	ActivityDays                   Days
	Theme                          string
	Notifications, KeepAwake       bool
	Route
	Sites         []Site
	RemoteBrowser RemoteBrowser
	// Values holds the same by key, for forms.
	Values Values
}

// Route says how the remote door is reached, once the owner has opened it.
type Route struct {
	Cloudflared, PublicURL string
	Port                   int
}

func newPreferences(v Values) Preferences {
	return Preferences{
		ApprovalTimeout: v["approval_timeout"].(time.Duration), LeaseDuration: v["lease_duration"].(time.Duration), ActivityDays: v["keep_activity"].(Days),
		Theme: v.String("theme"), Notifications: v.Bool("notifications"), KeepAwake: v.Bool("keep_awake"),
		Route: Route{v.String("cloudflared"), v.String("public_url"), v["remote_port"].(int)},
		Sites: v["site"].([]Site), RemoteBrowser: v["remote_browser"].(RemoteBrowser), Values: v,
	}
}

// Days is how long the audit record keeps an entry.
type Days int

// Forever keeps every entry.
const Forever Days = 0

func (d Days) String() string {
	if d == Forever {
		return "forever"
	}
	return fmt.Sprintf("%dd", d)
}

// normalize drops spaces and letter case, as from "30 Days".
func normalize(value any) string {
	return strings.ToLower(strings.Join(strings.Fields(Text(value)), ""))
}

var daysUnit = regexp.MustCompile(`d(ays)?$`)

func parseDays(value any) (any, error) {
	// A week leaves the owner time to see what an agent did, whatever the file says.
	const fewest, most Days = 7, 36500
	text := normalize(value)
	if text == Forever.String() {
		return Forever, nil
	}
	count, _ := strconv.Atoi(daysUnit.ReplaceAllString(text, ""))
	if days := Days(count); daysUnit.MatchString(text) && days >= fewest && days <= most {
		return days, nil
	}
	return nil, fmt.Errorf(`is %q, not "forever" or a number of days from %q to %q`, value, fewest, most)
}

func durationUpTo(longest time.Duration) func(any) (any, error) {
	return func(value any) (any, error) {
		duration, err := time.ParseDuration(normalize(value))
		if err != nil || duration < time.Second || duration > longest {
			return nil, fmt.Errorf(`is %q, not a time from "1s" to "%.0fm"`, value, longest.Minutes())
		}
		return duration, nil
	}
}

func parseTheme(value any) (any, error) {
	if theme := any(normalize(value)); slices.Contains(themes, theme) {
		return theme, nil
	}
	return nil, fmt.Errorf("is %q, not one of %s", value, list(themes))
}

func parseProgram(value any) (any, error) {
	path := strings.TrimSpace(Text(value))
	if strings.ContainsFunc(path, func(c rune) bool { return c < ' ' }) {
		return nil, errors.New("holds a control character; put a path with backslashes in single quotes")
	}
	return path, nil
}

func parsePublicURL(value any) (any, error) {
	if blank(value) {
		return "", nil
	}
	return store.ParseBaseURL(Text(value))
}

func parsePort(value any) (any, error) {
	if port := value.(int); port < 0 || port > 65535 {
		return nil, fmt.Errorf("is %d, not a port from 1 to 65535", port)
	}
	return value, nil
}
