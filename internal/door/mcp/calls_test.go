package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bridge/internal/gate"
)

type refInput struct {
	Ref  string `json:"ref"`
	Text string `json:"text,omitempty"`
}

var testActions = []gate.Action{
	gate.Declare[struct{}]("look", "Look.", gate.Reads, nil),
	gate.Declare[struct{}]("scroll", "Scroll.", gate.Changes, nil),
	gate.Declare[refInput]("click", "Click.", gate.Destroys, nil),
}

// slowOwner is a backend whose clicks wait for an answer, and whose scrolls take a second.
type slowOwner struct {
	answers                     chan error
	prompts, withdrawn, actions atomic.Int32
}

func (o *slowOwner) Call(ctx context.Context, action string, _ json.RawMessage, report func(gate.Progress)) (gate.Result, error) {
	switch action {
	case gate.CollectAction:
		return gate.Result{}, nil
	case "look":
		return gate.Result{Text: "a page", Image: &gate.Image{MediaType: "image/webp", Data: []byte{0, 1, 255}}}, nil
	case "scroll":
		time.Sleep(time.Second)
	case "click":
		o.prompts.Add(1)
		report(gate.Progress{Waiting: "Click Pay"})
		select {
		case <-ctx.Done():
			o.withdrawn.Add(1)
			return gate.Result{}, gate.ErrWithdrawn
		case err := <-o.answers:
			if err != nil {
				return gate.Result{}, err
			}
		}
	}
	o.actions.Add(1)
	return gate.Result{Text: "done"}, nil
}

func (o *slowOwner) expect(t *testing.T, prompts, withdrawn, actions int32) {
	t.Helper()
	synctest.Wait()
	got := [3]int32{o.prompts.Load(), o.withdrawn.Load(), o.actions.Load()}
	if want := [3]int32{prompts, withdrawn, actions}; got != want {
		t.Fatalf("prompts, withdrawals and actions are %v, want %v", got, want)
	}
}

type testClient struct {
	*sdk.ClientSession
	progress chan *sdk.ProgressNotificationParams
}

// inBubble runs a test on fake time, with a real MCP client.
func inBubble(t *testing.T, test func(*testing.T, *slowOwner, testClient)) {
	synctest.Test(t, func(t *testing.T) {
		backend := &slowOwner{answers: make(chan error)}
		client := testClient{progress: make(chan *sdk.ProgressNotificationParams, 1000)}
		serverEnd, clientEnd := sdk.NewInMemoryTransports()
		if _, err := NewServer(t.Context(), backend, testActions, "1").Connect(t.Context(), serverEnd, nil); err != nil {
			t.Fatal(err)
		}
		var err error
		client.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, note *sdk.ProgressNotificationClientRequest) { client.progress <- note.Params },
		}).Connect(t.Context(), clientEnd, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		test(t, backend, client)
	})
}

// call returns the reply's text, after "error: " if the tool failed.
func (c testClient) call(ctx context.Context, tool, input string) string {
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(input)}
	params.SetProgressToken("token")
	result, err := c.CallTool(ctx, params)
	if err != nil {
		return "protocol error: " + err.Error()
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		return "error: " + text
	}
	return text
}

// start returns once the call has gone as far as it can without time passing.
func (c testClient) start(ctx context.Context, tool, input string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- c.call(ctx, tool, input) }()
	synctest.Wait()
	return reply
}

// park clicks, outwaits the door, and returns the input for bridge_wait.
func (c testClient) park(t *testing.T, ref string) string {
	t.Helper()
	return pendingID(t, c.call(t.Context(), "click", fmt.Sprintf(`{"ref":%q}`, ref)))
}

func pendingID(t *testing.T, reply string) string {
	t.Helper()
	match := regexp.MustCompile(`^Pending: .* bridge_wait (\{.*\})`).FindStringSubmatch(reply)
	if match == nil {
		t.Fatalf("the reply is %q, want a pending id", reply)
	}
	return match[1]
}

func wantPrefix(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Fatalf("the reply is %q, want it to start with %q", got, want)
	}
}

func TestWaitingCallReportsProgressAndParksAfterFiftySeconds(t *testing.T) {
	inBubble(t, func(t *testing.T, backend *slowOwner, client testClient) {
		start := time.Now()
		id := client.park(t, "e1")
		if waited := time.Since(start); waited != 50*time.Second {
			t.Fatalf("the call was parked after %v", waited)
		}
		for i := range 5 {
			if note := <-client.progress; note.Progress != float64(i+1) || note.Message != "Waiting for the owner: Click Pay" {
				t.Fatalf("progress report %d is %+v", i, note)
			}
		}
		if again := pendingID(t, client.call(t.Context(), "bridge_wait", id)); again != id {
			t.Fatalf("waiting changed the id from %s to %s", id, again)
		}
		reply := client.start(t.Context(), "bridge_wait", id)
		backend.answers <- nil
		wantPrefix(t, <-reply, "done")
		backend.expect(t, 1, 0, 1)
		wantPrefix(t, client.call(t.Context(), "bridge_wait", id), "error: no call")
		wantPrefix(t, client.call(t.Context(), "bridge_wait", `{"id":7}`), "error: bridge_wait takes the id")
	})
}

func TestRetryJoinsAWaitingCall(t *testing.T) {
	inBubble(t, func(t *testing.T, backend *slowOwner, client testClient) {
		first := client.start(t.Context(), "click", `{"ref":"e1","text":"a"}`)
		retry := client.start(t.Context(), "click", `{"text": "a", "ref": "e1"}`)
		backend.answers <- nil
		wantPrefix(t, <-first, "done")
		wantPrefix(t, <-retry, "done")
		backend.expect(t, 1, 0, 1)

		// Once the result is delivered, the same call is a new one.
		again := client.start(t.Context(), "click", `{"ref":"e1","text":"a"}`)
		backend.answers <- gate.ErrDenied
		wantPrefix(t, <-again, "error: the owner denied")
		backend.expect(t, 2, 0, 1)
	})
}

func TestRetryCollectsAParkedResult(t *testing.T) {
	inBubble(t, func(t *testing.T, backend *slowOwner, client testClient) {
		if id, retried := client.park(t, "e1"), client.park(t, "e1"); retried != id {
			t.Fatalf("the retry is %s, want %s", retried, id)
		}
		backend.answers <- nil
		backend.expect(t, 1, 0, 1)
		wantPrefix(t, client.call(t.Context(), "click", `{"ref":"e1"}`), "This is the result of your identical earlier call. It was not run again.\ndone")
		client.park(t, "e2")
		backend.expect(t, 2, 0, 1)
	})
}

func TestIdenticalCallsThatAskNothingAllRun(t *testing.T) {
	inBubble(t, func(t *testing.T, backend *slowOwner, client testClient) {
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() { client.call(t.Context(), "scroll", `{}`) })
		}
		calls.Wait()
		backend.expect(t, 0, 0, 3)
	})
}

func TestCancelWithdrawsOnceNobodyWaits(t *testing.T) {
	inBubble(t, func(t *testing.T, backend *slowOwner, client testClient) {
		first, cancelFirst := context.WithCancel(t.Context())
		retry, cancelRetry := context.WithCancel(t.Context())
		client.start(first, "click", `{"ref":"e1"}`)
		client.start(retry, "click", `{"ref":"e1"}`)
		cancelFirst()
		backend.expect(t, 1, 0, 0)
		cancelRetry()
		backend.expect(t, 1, 1, 0)

		wait, cancelWait := context.WithCancel(t.Context())
		client.start(wait, "bridge_wait", client.park(t, "e1"))
		cancelWait()
		backend.expect(t, 2, 2, 0)
	})
}

func TestUncollectedResultsAreBounded(t *testing.T) {
	inBubble(t, func(t *testing.T, backend *slowOwner, client testClient) {
		var ids []string
		for i := range maxKeptResults + 1 {
			ids = append(ids, client.park(t, fmt.Sprint("e", i)))
			backend.answers <- nil
		}
		synctest.Wait()
		wantPrefix(t, client.call(t.Context(), "bridge_wait", ids[0]), "error: no call")
		wantPrefix(t, client.call(t.Context(), "bridge_wait", ids[1]), "done")
		time.Sleep(keepResultsFor + time.Second)
		wantPrefix(t, client.call(t.Context(), "bridge_wait", ids[maxKeptResults]), "error: no call")
	})
}
