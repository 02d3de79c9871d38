package agent

import (
	"cmp"
	"fmt"
	"strconv"
)

// Config holds a harness's settings, as JSON decodes them. It never holds a secret; those go in Request.Env.
type Config map[string]any

// String gives a setting as text, which is empty if it is unset.
func (c Config) String(key string) string {
	switch value := c[key].(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// Bool reports whether a setting is on.
func (c Config) Bool(key string) bool {
	on, _ := strconv.ParseBool(c.String(key))
	return on
}

// Mode is the mode that the settings ask for. It takes effect only if a channel puts it in its Request.
func (c Config) Mode() (Mode, error) {
	mode, err := ParseMode(cmp.Or(c.String("permissionMode"), c.String("sandbox")))
	if mode == ReadOnly && c.Bool("approvals") {
		return AskFirst, nil
	}
	return mode, err
}
