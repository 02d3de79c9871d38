package machine

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"bridge/internal/gate"
)

func TestRunReportsHowACommandEnded(t *testing.T) {
	c := newComputer(t)
	t.Setenv("BRIDGE_OWNER_KEY", "made-up")
	c.grant(FullAccess)
	c.put("work/x", "")
	for _, test := range []struct {
		input args
		want  runReply
	}{
		{args{"cmd": `pwd; cat; echo "[$BRIDGE_OWNER_KEY]"`, "cwd": "~/work"}, runReply{0, c.path("work") + "\n[]\n", "", false}},
		{args{"cmd": "echo out; echo err >&2; exit 3"}, runReply{3, "out\n", "err\n", false}},
		{args{"cmd": "kill -9 $$"}, runReply{-1, "", "the command was ended (signal: killed)", false}},
		{args{"cmd": "true", "cwd": "work/x"}, runReply{-1, "", "cwd does not exist or is not a directory: " + c.path("work/x"), false}},
		{args{"cmd": "sleep 100", "timeout": -5}, runReply{-1, "", "timed out after 1s", false}},
		{args{"cmd": "yes é | head -n 200000; printf ab"}, runReply{0, strings.Repeat("é\n", 9999) + "ab", "", true}},
	} {
		if o := c.try("run", test.input); o.Data != test.want || (o.err == nil) != (test.want.ExitCode == 0) {
			t.Errorf("%v gave %.200v, %v", test.input, o.Data, o.err)
		}
	}
	if endless := c.try("run", args{"cmd": "yes"}).Data.(runReply); len(endless.Stdout) != keptCharacters || endless.Stderr != errTooMuchOutput.Error() {
		t.Errorf("endless output gave %.200v", endless)
	}
	for _, cmd := range []string{" ", "a\x00b", strings.Repeat("x", longestCommand+1)} {
		if err := c.try("run", args{"cmd": cmd}).err; !errors.Is(err, gate.ErrInput) {
			t.Errorf("%.20q gave %v", cmd, err)
		}
	}
}

func TestARememberedCommandIsExact(t *testing.T) {
	c := newComputer(t)
	c.put("work/test.sh", "echo fine")
	remembered := args{"cmd": "sh test.sh >> log", "cwd": "work"}
	if prompt := c.allow("run", remembered, "exact").prompt; offerIDs(*prompt) != "exact any" || !strings.Contains(prompt.Offers[1].Label, "full control") {
		t.Errorf("the offers are %v", prompt.Offers)
	}
	c.wantCovered("run", remembered)
	c.wantFile("work/log", "fine\nfine\n")
	for _, form := range []string{"%; id", "% && id", "%\nid", "% $(id)", "env %", "PATH=. %"} {
		c.wantAsked("run", args{"cmd": strings.Replace(form, "%", "sh test.sh >> log", 1), "cwd": "work"})
	}
	c.wantAsked("run", args{"cmd": remembered["cmd"]})
	c.put("work/test.sh", "echo other")
	c.allow("run", remembered, "any")
	c.wantCovered("run", args{"cmd": "true"})
	c.wantAsked("read", args{"path": "work/log"})
}

func TestAChangedScriptVoidsTheApproval(t *testing.T) {
	for cmd, script := range map[string]string{
		"./run.sh": "run.sh", "sh -e job": "job", `python3 "my tools/a.py"`: "my tools/a.py", "cd sub && . ./env": "sub/env",
		"sh -c 'true; ~/run.sh'": "run.sh", "make test": "Makefile", "npm test": "package.json", "node $HOME/a.js": "a.js",
	} {
		c := newComputer(t)
		input := args{"cmd": "touch ran; " + cmd}
		c.wantVoid("run", input, func() { c.put(script, "created") })
		c.wantVoid("run", input, func() { c.put(script, "changed") })
		c.wantNoFile("ran")
	}
	c := newComputer(t)
	c.put("one/x", "")
	c.put("two/x", "")
	c.link("work", "one")
	c.wantVoid("run", args{"cmd": "true", "cwd": "work"}, func() { c.link("work", "two") })
	c.wantVoid("run", args{"cmd": "true", "cwd": "one"}, func() {
		c.must(os.Rename(c.path("one"), c.path("old")))
		c.put("one/x", "")
	})
	if o := c.call(t.Context(), "run", args{"cmd": "cat log"}, gate.Answer{Allow: true}, func() { c.put("log", "data") }); o.err != nil {
		t.Errorf("a change to a file that is no script gave %v", o.err)
	}
}

// startDaemon runs a command that leaves a daemon holding a pipe, which reaches its end when the daemon does.
func startDaemon(ctx context.Context, c *computer, then string) (daemon *os.File, ended <-chan outcome) {
	c.grant(FullAccess)
	c.must(syscall.Mkfifo(c.path("pipe"), 0o600))
	done := make(chan outcome, 1)
	go func() {
		done <- c.call(ctx, "run", args{"cmd": "(setsid sleep 700 >pipe 2>&1 &); " + then, "timeout": 600}, gate.Answer{}, nil)
	}()
	daemon, err := os.Open(c.path("pipe"))
	c.must(err)
	c.Cleanup(func() { _ = daemon.Close() })
	return daemon, done
}

func TestEndingACallEndsItsTree(t *testing.T) {
	for want, end := range map[error]func(*computer, context.CancelFunc){
		gate.ErrStopped:  func(c *computer, _ context.CancelFunc) { c.must(c.gate.Stop()) },
		gate.ErrRevoked:  func(c *computer, _ context.CancelFunc) { _, _ = c.gate.Revoke(c.caller.ID) },
		context.Canceled: func(_ *computer, withdraw context.CancelFunc) { withdraw() },
	} {
		c := newComputer(t)
		ctx, withdraw := context.WithCancel(t.Context())
		daemon, ended := startDaemon(ctx, c, "sleep 700")
		end(c, withdraw)
		if o := <-ended; !errors.Is(o.err, want) {
			t.Errorf("got %v, want %v", o.err, want)
		}
		_, _ = io.Copy(io.Discard, daemon)
	}
}

func TestACommandGoesOnAfterAPauseAndStopEndsWhatItLeft(t *testing.T) {
	c := newComputer(t)
	c.must(syscall.Mkfifo(c.path("input"), 0o600))
	daemon, ended := startDaemon(t.Context(), c, "cat input")
	c.must(c.gate.Pause())
	c.must(c.gate.Resume())
	c.put("input", "after the pause")
	if o := <-ended; o.Data != (runReply{Stdout: "after the pause"}) {
		t.Fatalf("got %v, %v", o.Data, o.err)
	}
	c.must(c.gate.Stop())
	_, _ = io.Copy(io.Discard, daemon)
}

func TestWhatADepartedCallerLeftRunsUntilStop(t *testing.T) {
	c := newComputer(t)
	daemon, ended := startDaemon(t.Context(), c, "true")
	c.must((<-ended).err)
	c.gate.Dismiss(c.caller)
	c.must(daemon.SetReadDeadline(time.Now().Add(300 * time.Millisecond)))
	if _, err := io.Copy(io.Discard, daemon); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the daemon ended with its caller (%v)", err)
	}
	c.must(daemon.SetReadDeadline(time.Time{}))
	c.must(c.gate.Stop())
	_, _ = io.Copy(io.Discard, daemon)
}

func TestThePromptHasTheWholeCommandAndTheRecordNoSecret(t *testing.T) {
	c := newComputer(t)
	c.allow("write", args{"path": "note", "content": "private words"}, "")
	c.allow("read", args{"path": "note"}, "")
	cmd := "API_TOKEN=made-up-1 cat note # " + strings.Repeat("long ", 500) + "\nexit 7"
	o := c.call(t.Context(), "run", args{"cmd": cmd}, gate.Answer{Allow: true, Offer: "exact"}, func() {})
	if detail(o.prompt, "Command") != cmd || !strings.Contains(o.err.Error(), "private words") {
		t.Errorf("got %v after %+v", o.err, o.prompt)
	}
	grant := c.gate.Grants()[0]
	kept := c.record() + grant.Label + grant.Scope
	for text, want := range map[string]bool{
		"API_TOKEN=[hidden] cat note": true, "exit 7": true, "exited with code 7": true, c.path("note"): true,
		"made-up-1": false, "private words": false,
	} {
		if strings.Contains(kept, text) != want {
			t.Errorf("%q is kept: %t", text, !want)
		}
	}
}

func TestOpenHandsItsTargetOverAsOneArgument(t *testing.T) {
	c := newComputer(t)
	t.Setenv("PATH", c.path("tools"))
	c.must(syscall.Mkfifo(c.path("opened"), 0o600))
	if o := c.call(t.Context(), "open", args{"target": "a"}, gate.Answer{Allow: true}, func() {}); !errors.Is(o.err, gate.ErrFailed) {
		t.Errorf("with no opener, got %v", o.err)
	}
	for _, opener := range []string{"tools/xdg-open", "tools/open"} {
		c.put(opener, "#!/bin/sh\nprintf '%s|' \"$@\" > opened")
		c.must(os.Chmod(c.path(opener), 0o755))
	}
	for target, want := range map[string]string{"https://a.test/?a=$(id)&b c": "https://a.test/?a=$(id)&b c", "~/a": c.path("a"), "--help": "./--help", "link/../c": "c"} {
		c.allow("open", args{"target": target}, "exact")
		c.wantFile("opened", want+"|")
	}
	c.wantCovered("open", args{"target": "~/a"})
	c.wantFile("opened", c.path("a")+"|")
	c.wantVoid("open", args{"target": "b"}, func() { c.put("b", "") })
}
