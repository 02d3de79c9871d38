package harnesses

import (
	"context"
	"strings"
	"testing"

	"bridge/internal/agent"
	"bridge/internal/form"
)

const (
	codexStart = `< "initialize"
		{"id":"initialize","result":{}}
		< initialized
		< thread/start
		{"id":"thread/start","result":{"thread":{"id":"s1"},"approvalPolicy":"on-request","approvalsReviewer":"user"}}
		< hello
	`
	codexEnd = `
		{"method":"item/completed","params":{"threadId":"s1","item":{"type":"agentMessage","text":"Hi"}}}
		{"method":"turn/completed","params":{"threadId":"other","turn":{"status":"failed"}}}
		{"method":"turn/completed","params":{"threadId":"s1","turn":{"status":"completed"}}}`
	codexCommand = `{"id":0,"method":"item/commandExecution/requestApproval","params":{"threadId":"s1","itemId":"a","command":"rm x"}}`
)

func TestCodexRequests(t *testing.T) {
	const elicit = `{"id":0,"method":"mcpServer/elicitation/request","params":{"mode":"form","message":"Go?",`
	for name, c := range map[string]struct {
		request, shows string
		decision       form.Decision
		values         map[string]any
		reply          string
		want           agent.ErrorType
	}{
		"accept":  {codexCommand, "rm x", form.Accept, nil, `{"id":0,"result":{"decision":"accept"}}`, ""},
		"decline": {codexCommand, "rm x", form.Decline, nil, `{"decision":"decline"}`, agent.PermissionDenied},
		"cancel":  {codexCommand, "rm x", form.Cancel, nil, `{"decision":"decline"}`, agent.Cancelled},
		"tool": {elicit + `"requestedSchema":{"type":"object","properties":{}},"_meta":{"tool_params":{"to":"ana"}}}}`,
			"ana", form.Accept, nil, `"action":"accept"`, ""},
		"form": {elicit + `"requestedSchema":{"type":"object","properties":{"n":{"type":"integer"}}}}}`,
			`"integer":true`, form.Accept, map[string]any{"n": 2.0}, `"content":{"n":2}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, "codex", codexStart+c.request+"\n< "+c.reply+codexEnd, asking(t, c.shows, c.decision, c.values)).want(t, c.want)
		})
	}
}

func TestCodexRequestsThatAreMoreThanConsent(t *testing.T) {
	for _, request := range []string{
		`"item/permissions/requestApproval","params":{}`,
		`"item/fileChange/requestApproval","params":{"itemId":"unknown"}`,
		`"item/commandExecution/requestApproval","params":{"command":"ls","additionalPermissions":{}}`,
		`"item/commandExecution/requestApproval","params":{"command":"ls","availableDecisions":["acceptForSession"]}`,
		`"item/tool/requestUserInput","params":{"questions":[{"id":"p","question":"Password?","isSecret":true}]}`,
		`"mcpServer/elicitation/request","params":{"mode":"url"}`,
	} {
		transcript := codexStart + `{"id":0,"method":` + request + "}\n< error" + codexEnd
		play(t, "codex", transcript, asking(t, "no form at all", form.Accept, nil)).want(t, agent.UnsupportedApproval)
	}
}

func TestCodexMustLeaveApprovalsToTheOwner(t *testing.T) {
	play(t, "codex", strings.Replace(codexStart, `"user"`, `"auto_review"`, 1)+codexEnd, asking(t, "", form.Accept, nil)).want(t, agent.Unavailable)
}

func TestCodexAsynchronousQuestionStartsOneMoreTurn(t *testing.T) {
	transcript := codexStart +
		`{"method":"item/completed","params":{"threadId":"s1","item":{"id":"q","type":"agentMessage","delivery":"async","questions":[{"title":"Which?","options":["A"]}]}}}` +
		codexEnd + "\n" + `< "text":"Answers to your questions:\n\nWhich?\nB"` + strings.Replace(codexEnd, "Hi", "B it is", 1)
	play(t, "codex", transcript, asking(t, `"allow_custom":true`, form.Accept, map[string]any{"question-1": "B"})).want(t, "", `"done","text":"B it is"`)
}

func TestAWithdrawnRequestIsNeverAllowed(t *testing.T) {
	for id, transcript := range map[string]string{
		"codex": codexStart + codexCommand + `
			{"method":"serverRequest/resolved","params":{"threadId":"s1","requestId":0}}
			< decline` + codexEnd,
		"claude-code": `< hello
			{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":"rm x"}}}
			{"type":"control_cancel_request","request_id":"r"}
			< deny
			` + turns["claude-code"].success + "\n",
	} {
		late := func(ctx context.Context, _ form.Form) (form.Answer, error) {
			<-ctx.Done()
			return form.Answer{Decision: form.Accept}, nil
		}
		play(t, id, transcript, agent.Request{Mode: agent.AskFirst, Ask: late}).want(t, agent.PermissionDenied)
	}
}

func TestACPEditsAreJudgedByEveryPath(t *testing.T) {
	for input, want := range map[string]agent.ErrorType{
		`{"filepath":"a.txt, b.txt"}`:                                             "",
		`{"filepath":"a.txt, .git/config"}`:                                       agent.PermissionDenied,
		`{"filepath":"a.txt","files":[{"filePath":"a.txt","movePath":"/etc/a"}]}`: agent.PermissionDenied,
	} {
		choice := "once"
		if want != "" {
			choice = "no"
		}
		transcript := acpStart + `{"jsonrpc":"2.0","id":0,"method":"session/request_permission","params":{"toolCall":{"kind":"edit","rawInput":` + input +
			`},"options":[{"optionId":"always","kind":"allow_always"},{"optionId":"once","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}]}}` +
			"\n< \"optionId\":\"" + choice + "\"\n" + acpText + "\n" + turns["opencode"].success
		done := play(t, "opencode", transcript, agent.Request{Mode: agent.Write})
		if done.want(t, want); done.Text != "Hi" {
			t.Errorf("%s did not get the choice %q", input, choice)
		}
	}
}
