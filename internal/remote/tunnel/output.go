package tunnel

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"bridge/internal/lazy"
)

const (
	domain      = "trycloudflare.com"
	longestLine = 4 << 10
)

// output reads what cloudflared prints, in whole lines, since half an address can look like a whole one.
type output struct {
	// address receives the first tunnel address.
	address chan string

	mu      sync.Mutex
	pending []byte
	last    string
}

var addressPattern = lazy.Regexp(`https://([a-z0-9-]+)\.` + regexp.QuoteMeta(domain) + `(?:$|[\s|/"])`)

func newOutput() *output { return &output{address: make(chan string, 1)} }

func (o *output) Write(chunk []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(chunk) {
		o.pending = append(o.pending, piece[:min(len(piece), longestLine-len(o.pending))]...)
		if piece[len(piece)-1] == '\n' {
			o.read(strings.TrimSpace(string(o.pending)))
			o.pending = o.pending[:0]
		}
	}
	return len(chunk), nil
}

func (o *output) read(line string) {
	if line != "" {
		o.last = line
	}
	for _, match := range addressPattern().FindAllStringSubmatch(line, -1) {
		// Failures name the service that hands tunnels out.
		if match[1] == "api" {
			continue
		}
		select {
		case o.address <- "https://" + match[1] + "." + domain:
		default:
		}
	}
}

func (o *output) lastLine() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.last
}
