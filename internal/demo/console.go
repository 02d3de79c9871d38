package demo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"bridge/internal/gate"
	"bridge/internal/timing"
)

// readingPace lets a person follow along.
const readingPace = 900 * time.Millisecond

// console is the person's side of the demo.
type console struct {
	atTerminal, seesBrowser bool
	// lines closes at the end of input.
	lines    chan string
	headings int

	mu  sync.Mutex
	out io.Writer
}

func newConsole(in *os.File, out io.Writer) *console {
	c := &console{
		out: out, lines: make(chan string, 64),
		atTerminal:  term.IsTerminal(int(in.Fd())),
		seesBrowser: runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "",
	}
	go func() {
		defer close(c.lines)
		for input := bufio.NewScanner(in); input.Scan(); {
			c.lines <- strings.ToLower(strings.TrimSpace(input.Text()))
		}
	}()
	return c
}

func (c *console) write(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = io.WriteString(c.out, text)
}

func (c *console) say(format string, args ...any) { c.write(fmt.Sprintf(format+"\n", args...)) }

func (c *console) heading(ctx context.Context, title string) {
	if c.headings++; c.headings > 1 {
		c.pause(ctx)
	}
	c.say("\n%d. %s", c.headings, title)
}

// quote shows a reply. It holds page text, which must not reach the terminal raw.
func (c *console) quote(reply string) {
	for line := range strings.SplitSeq(strings.TrimSpace(reply), "\n") {
		text := strings.TrimLeft(line, " ")
		c.say("     %s%s", line[:len(line)-len(text)], gate.Legible(text))
	}
}

func (c *console) pause(ctx context.Context) {
	if c.atTerminal {
		timing.Sleep(ctx, readingPace)
	}
}

// allows shows a prompt and returns the answer. With no terminal, it takes one that was piped in.
func (c *console) allows(ctx context.Context, prompt gate.Prompt) bool {
	c.say("\n   | %s asks: %s", prompt.CallerName, prompt.Summary)
	if prompt.Warning != "" {
		c.say("   | %s", prompt.Warning)
	}
	for _, detail := range prompt.Details {
		c.say("   |   %s: %s", detail.Label, strings.ReplaceAll(detail.Value, "\n", "\n   |     "))
	}
	answer := "y"
	switch {
	case c.atTerminal:
		answer = c.ask(ctx, "   | Allow it? [y/N] ")
	case len(c.lines) > 0:
		answer = <-c.lines
		c.say("   | Allow it? [y/N] %s", gate.Legible(answer))
	default:
		c.say("   | There is no terminal to ask in, so the demo answers yes for you. A real Bridge takes silence for no.")
	}
	c.say("")
	return answer == "y" || answer == "yes"
}

// linger leaves the browser open until the person has seen it.
func (c *console) linger(ctx context.Context) {
	if c.atTerminal && c.seesBrowser {
		c.ask(ctx, "\nPress Enter to close the browser. ")
	}
}

// ask ignores whatever was typed before the question.
func (c *console) ask(ctx context.Context, question string) string {
	for len(c.lines) > 0 {
		<-c.lines
	}
	c.write(question)
	select {
	case <-ctx.Done():
		return ""
	case answer := <-c.lines:
		return answer
	}
}
