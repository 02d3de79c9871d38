//go:build !windows

package files

import (
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

const (
	cafeInUTF16       = "\xff\xfec\x00a\x00f\x00\xe9\x00"
	cafeInWindows1252 = "caf\xe9 noir"
)

func TestFileActionsKeepTheEncodingOrRefuse(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put(t, "shop/wide", cafeInUTF16)
	if text := d.read(t, "shop/wide").OK(t); text != "café" {
		t.Errorf("UTF-16 was read as %q", text)
	}
	d.write(t, "shop/wide", "cafés").OK(t)
	d.holds(t, "shop/wide", cafeInUTF16+"s\x00")

	for raw, cause := range map[string]string{cafeInWindows1252: "Windows-1252", cafeInUTF16[2:6]: "NUL bytes", "\x89PNG\r\n\x1a\n": "binary"} {
		d.put(t, "shop/other", raw)
		d.read(t, "shop/other").Refused(t, cause)
		d.write(t, "shop/other", "new").Refused(t, "not text")
		d.holds(t, "shop/other", raw)
	}
}

func TestCutOutputIsReported(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	contains(t, d.answer(t, "machine_run", rig.Args{"cmd": "seq 20000"}, once).reply.OK(t), "20000\n[The start of the output was cut")
	d.answer(t, "machine_run", rig.Args{"cmd": "seq 20000 >&2; false"}, once).reply.Refused(t, "was cut")
	contains(t, d.answer(t, "machine_run", rig.Args{"cmd": `printf 'caf\351'`}, once).reply.OK(t), "not UTF-8")
	if text := d.answer(t, "machine_run", rig.Args{"cmd": "seq 2"}, once).reply.OK(t); text != "1\n2\n[exit code 0]" {
		t.Errorf("short output came as %q", text)
	}
}

func TestPromptsAreDecodedOrRefused(t *testing.T) {
	t.Parallel()
	d := desk{Sandbox: rig.NewSandbox(t)}
	t.Cleanup(func() { d.Bridge(t, "stop") })
	ask := func(input string) rig.Output {
		cmd := d.Command(rig.Program(t, rig.Bridge), "ask", "--harness", "mock")
		cmd.Stdin = strings.NewReader(input)
		return rig.Run(t, cmd)
	}
	contains(t, ask(cafeInUTF16).OK(t), "café")
	ask(cafeInWindows1252).Refused(t, "Windows-1252")
	d.Bridge(t, "ask", "--harness", "mock", cafeInWindows1252).Refused(t, "not UTF-8")

	start := func(raw string) rig.Output {
		return d.Bridge(t, "job", "start", "--agent", "mock", "--cwd=~/shop", "--prompt-file", d.put(t, "shop/prompt", raw))
	}
	contains(t, start(cafeInUTF16).OK(t), `/shop"`)
	start(cafeInWindows1252).Refused(t, "Windows-1252")
}

func TestAnImportSaysWhatItCouldNotRead(t *testing.T) {
	t.Parallel()
	d := desk{Sandbox: rig.NewSandbox(t)}
	load := func(name, raw string) rig.Output { return d.Bridge(t, "context", "import", d.put(t, name, raw)) }
	load("Ana.txt", "13/03/2024, 19:05 - Ana: "+cafeInWindows1252+"\n").Refused(t, "Windows-1252")
	const line = `{"message": {"role": "user", "content": "Hello"}}` + "\n"
	for _, last := range []string{`{"message": "caf` + "\xc3", `"Hello"}}`, "2026"} {
		contains(t, load("session.jsonl", line+last).OK(t), "1 message", "last line of session (line 2)")
	}
}
