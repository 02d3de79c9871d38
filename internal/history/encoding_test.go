package history

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"bridge/internal/textfile"
)

const greeting = `{"message": {"role": "user", "content": "Un café"}}` + "\n"

func TestADamagedLastLineIsReported(t *testing.T) {
	wide, _ := textfile.EncodingOf([]byte("\xff\xfe")).Encode(greeting + `{"mess`)
	for _, content := range []string{greeting + `{"mess`, greeting + "{oops}\n\n", greeting + "17", greeting + `{"message": "caf` + "\xc3", string(wide[:len(wide)-1])} {
		result, err := Import(t.Context(), newFolder(t), Options{Source: save(t, "chat.jsonl", content)})
		if err != nil || result.Messages != 1 || !strings.Contains(fmt.Sprint(result.Notes), "last line of chat (line 2)") {
			t.Errorf("%q gave %+v, %v", content, result, err)
		}
	}
	if _, err := imported(t, Options{Source: save(t, "chat.jsonl", `{"mess`)}); !strings.Contains(fmt.Sprint(err), "last line") {
		t.Errorf("with no other line: %v", err)
	}
}

func TestAnExportInAnotherEncodingIsRefused(t *testing.T) {
	padding := strings.Repeat("x", 5000)
	for name, content := range map[string]string{
		"short.jsonl": greeting,
		"long.jsonl":  `{"padding": "` + padding + `"}` + "\n" + greeting,
		"claude.json": `[{"name": "` + padding + `", "chat_messages": [{"sender": "human", "text": "Un café"}]}]`,
		"chat.txt":    "13/03/2024, 19:05 - Ana: Un café\n",
	} {
		wide, _ := textfile.EncodingOf([]byte("\xfe\xff")).Encode(content)
		packed := zipOf(t, "shopping.txt", "caf\xe9 noir", name, string(wide))
		if got, err := imported(t, Options{Source: save(t, "export.zip", packed)}); !strings.Contains(got, "Un café") {
			t.Errorf("%s in UTF-16: %v", name, err)
		}
		for _, raw := range []string{strings.ReplaceAll(content, "é", "\xe9"), string(wide[2:])} {
			if _, err := imported(t, Options{Source: save(t, name, raw)}); !errors.Is(err, textfile.ErrNotText) {
				t.Errorf("%s as %.20q: %v", name, raw, err)
			}
		}
	}
}
