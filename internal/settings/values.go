package settings

import (
	"fmt"
	"strconv"
	"time"
)

// Values holds settings by key, as JSON decodes them.
type Values map[string]any

// String gives a setting as text, which is empty if it is unset.
func (v Values) String(key string) string { return Text(v[key]) }

// Text gives a value as text, which is empty for nil.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// Bool reports whether a setting is on.
func (v Values) Bool(key string) bool {
	on, _ := strconv.ParseBool(v.String(key))
	return on
}

// Milliseconds gives a checked number as a duration.
func (v Values) Milliseconds(key string) time.Duration {
	count, _ := v[key].(float64)
	return time.Duration(count) * time.Millisecond
}
