package history

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// turn is a message in any of the JSON exports, which each use a few of its fields.
type turn struct {
	Role   string `json:"role"`
	Sender string `json:"sender"`
	Author struct {
		Role string `json:"role"`
	} `json:"author"`
	Content    any `json:"content"`
	Text       any `json:"text"`
	CreateTime any `json:"create_time"`
	CreatedAt  any `json:"created_at"`
}

var speakers = map[string]string{"user": "User", "human": "User", "assistant": "Assistant"}

// message has no text unless the user or the assistant wrote some.
func (t turn) message() message {
	speaker := speakers[strings.ToLower(cmp.Or(t.Role, t.Sender, t.Author.Role))]
	if speaker == "" {
		return message{}
	}
	return message{speaker, cmp.Or(textOf(t.Content), textOf(t.Text)), cmp.Or(timeOf(t.CreateTime), timeOf(t.CreatedAt))}
}

func textOf(content any) string { return strings.Join(appendTexts(nil, content), "\n\n") }

func appendTexts(texts []string, content any) []string {
	switch content := content.(type) {
	case string:
		if content != "" {
			return append(texts, content)
		}
	case []any:
		for _, part := range content {
			texts = appendTexts(texts, part)
		}
	case map[string]any:
		if slices.Contains([]any{"text", "input_text", "output_text"}, content["type"]) || content["content_type"] == "audio_transcription" {
			return appendTexts(texts, content["text"])
		}
		return appendTexts(texts, content["parts"])
	}
	return texts
}

func timeOf(stamp any) (when time.Time) {
	switch stamp := stamp.(type) {
	case float64:
		when = time.Unix(int64(stamp), 0)
	case string:
		when, _ = time.Parse(time.RFC3339, stamp)
	}
	if when.Unix() <= 0 || when.Year() > 9999 {
		return time.Time{}
	}
	return when.UTC()
}
