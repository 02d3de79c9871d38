package program

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"bridge/internal/agent"
)

// maxLine is generous, since some agents repeat the whole conversation in one line.
const maxLine = 64 << 20

// Decode fills in what fits, since agents change the types of members that Bridge does not need.
// It reports whether data is JSON at all.
func Decode(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mismatch
}

// scanLines searches each byte for a line break once. A plain scanner searches a long line again after every read.
func scanLines(stream io.Reader) *bufio.Scanner {
	lines, searched := bufio.NewScanner(stream), 0
	lines.Buffer(make([]byte, 0, 64<<10), maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	return lines
}

// ReadFrames passes on each line that is a JSON object, until handle says that the turn is over or the stream ends.
// Other lines are skipped, and are no sign of life. A line is valid only during the call.
func ReadFrames[Frame any](turn *agent.Turn, stream io.Reader, handle func(frame *Frame, line []byte) (over bool)) (over bool, err error) {
	lines := scanLines(stream)
	for lines.Scan() {
		line := bytes.TrimLeft(lines.Bytes(), "\ufeff \t")
		frame := new(Frame)
		if !bytes.HasPrefix(line, []byte("{")) || !Decode(line, frame) {
			continue
		}
		turn.ResetWatchdog()
		if handle(frame, line) {
			return true, nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return false, agent.Fail(agent.ProcessError, "%s sent a line of more than %d MiB, so it was stopped", turn.Name, maxLine>>20)
	}
	return false, nil
}

// Usage counts tokens, under any of the names that agents give them.
type Usage struct{ in, out int64 }

// UnmarshalJSON takes what it knows, and never fails.
func (u *Usage) UnmarshalJSON(data []byte) error {
	var counts map[string]any
	_ = json.Unmarshal(data, &counts)
	sum := func(keys ...string) (total int64) {
		for _, key := range keys {
			count, _ := counts[key].(float64)
			total += int64(count)
		}
		return total
	}
	// Anthropic and Pi count cached input apart from the rest.
	u.in = sum("input_tokens", "inputTokens", "input", "cache_read_input_tokens", "cache_creation_input_tokens", "cacheRead", "cacheWrite")
	u.out = sum("output_tokens", "outputTokens", "output")
	return nil
}

// Add counts more.
func (u *Usage) Add(more Usage) { u.in, u.out = u.in+more.in, u.out+more.out }

// Event reports the counts with their cost in dollars.
func (u *Usage) Event(cost float64) agent.Event {
	return agent.Event{Type: agent.Usage, InputTokens: u.in, OutputTokens: u.out, CostUSD: cost}
}
