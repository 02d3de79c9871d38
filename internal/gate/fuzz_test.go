package gate

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzLegible(f *testing.F) {
	for _, seed := range []string{"a\x1b[2J\u202eb\xff", "a" + strings.Repeat(" ", 50) + "b", "ok\U000e0101\U000e0102", "❤\ufe0f\ufe0e\ufe0f", "'\\\u3164"} {
		f.Add(seed)
	}
	hides := regexp.MustCompile(`[\pC\p{Zl}\p{Zp}\x{a0}\x{34f}\x{115f}\x{2800}\x{3164}]| {9}|(?:^|[ -~]|[\x{fe00}-\x{fe0f}\x{e0100}-\x{e01ef}])[\x{fe00}-\x{fe0f}\x{e0100}-\x{e01ef}]`)
	f.Fuzz(func(t *testing.T, text string) {
		shown := Legible(text)
		if hides.MatchString(shown) || !utf8.ValidString(shown) || Legible(shown) != shown || len(shown) > 4*len(text) {
			t.Fatalf("%+q shows as %+q", text, shown)
		}
	})
}

// An action gets only input that fits its schema, and gets it as the schema saw it.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{`{"folder":"a"}`, `{"folder":"a","Folder":"b"}`, `{"folder":"a","FOLDER":null}`, `{"folder":"a","folder":null}`, `null`, ` null`, `[]`} {
		f.Add([]byte(seed))
	}
	action := Declare("touch", "", Changes, func(_ context.Context, _ *Caller, in touchInput) (*Request, error) {
		return &Request{Target: in.Folder}, nil
	})
	f.Fuzz(func(t *testing.T, input []byte) {
		request, err := action.plan(t.Context(), nil, input)
		var fields map[string]any
		if _ = json.Unmarshal(input, &fields); err == nil && fields["folder"] != request.Target {
			t.Fatalf("the action got %q", request.Target)
		}
		if err != nil && (!errors.Is(err, ErrInput) || len(forCaller(err).Error()) > 1500) {
			t.Fatalf("refused with %v", forCaller(err))
		}
	})
}
