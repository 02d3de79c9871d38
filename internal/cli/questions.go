package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

// describeField numbers each field, since its id is the agent's text and must not be pasted into a shell.
func describeField(out *page, number int, field form.Field) {
	out.line("    Question %d: %s (%s)", number, field.Label, strings.ToLower(field.Hint()))
	for i, option := range field.Options {
		out.line("      %d. %s", i+1, option.Label)
	}
}

func answerFlags(fields []form.Field) string {
	var flags strings.Builder
	for i := range fields {
		fmt.Fprintf(&flags, " --answer %d=VALUE", i+1)
	}
	return flags.String()
}

// parseAnswers reads each answer as number=value or id=value.
func (a *app) parseAnswers(ctx context.Context, id string, answers []string) (map[string]any, error) {
	state, err := owner.GetState(ctx, a.owner)
	if err != nil {
		return nil, err
	}
	waiting := slices.IndexFunc(state.Approvals, func(prompt gate.Prompt) bool { return strings.EqualFold(prompt.ID, id) })
	if waiting < 0 {
		return nil, fmt.Errorf(`%w (%q); "bridge approvals" lists what waits`, gate.ErrNotWaiting, id)
	}
	fields, values := state.Approvals[waiting].Fields, map[string]any{}
	for _, answer := range answers {
		key, typed, paired := strings.Cut(answer, "=")
		i := slices.IndexFunc(fields, func(field form.Field) bool { return field.ID == key })
		if number, err := strconv.Atoi(key); err == nil {
			i = number - 1
		}
		if !paired || i < 0 || i >= len(fields) {
			return nil, fmt.Errorf(`%q answers none of the questions of %s; "bridge approvals" shows them`, answer, id)
		}
		value, err := fields[i].Parse(typed)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fields[i].Label, err)
		}
		if value != nil {
			values[fields[i].ID] = value
		}
	}
	return values, nil
}
