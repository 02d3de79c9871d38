package settings

import (
	"fmt"
	"strconv"
	"strings"
)

// Forever is the ActivityDays of a record that loses nothing.
const Forever = 0

// A week leaves the owner time to see what an agent did, whatever a file says.
const fewestDays, mostDays = 7, 36500

func spellDays(days int) string {
	if days == Forever {
		return "forever"
	}
	return fmt.Sprintf("%dd", days)
}

func parseDays(text string) (int, error) {
	plain := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if plain == spellDays(Forever) {
		return Forever, nil
	}
	number, unit, found := strings.Cut(plain, "d")
	days, err := strconv.Atoi(number)
	if err != nil || !found || unit != "" && unit != "ays" || days < fewestDays || days > mostDays {
		return Forever, fmt.Errorf(`keep_activity is %q, not "forever" or a number of days from "%dd" to "%dd"`, text, fewestDays, mostDays)
	}
	return days, nil
}
