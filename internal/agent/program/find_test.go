package program

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bridge/internal/agent"
)

func put(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnAgentAndItsRuntimeAreFoundUnderABarePath(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", ".:/usr/bin:/bin")
	t.Setenv(PathVariable, "")
	_ = os.Unsetenv(PathVariable)
	t.Chdir(t.TempDir())
	put(t, "./made-up-agent", "#!/bin/sh\necho from the current folder\n")
	for _, version := range []string{"v9.0.0", "v22.1.0"} {
		bin := filepath.Join(home, ".nvm/versions/node", version, "bin")
		put(t, filepath.Join(bin, "node"), "#!/bin/sh\necho "+version+"\n")
		put(t, filepath.Join(bin, "made-up-agent"), "#!/usr/bin/env node\n")
	}
	spec := Harness{Commands: []string{"made-up-agent"}}
	paths := spec.candidates(nil)
	if len(paths) != 2 {
		t.Fatalf("found %q", paths)
	}
	p, err := At(paths[0])
	if got := p.Output(t.Context()).Stdout; err != nil || got != "v22.1.0\n" {
		t.Errorf("ran %q, %v", got, err)
	}
}

func TestAShimIsReadNotRun(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "Program Files")
	node := put(t, filepath.Join(folder, "node"), "")
	for line, want := range map[string][]string{
		`endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\a\cli.js" %*`: {node, folder + "/node_modules/a/cli.js"},
		`"%~dp0\node.exe"  "%~dp0\global\a\cli" %*`:                                                            {node, folder + "/global/a/cli"},
		`"%dp0%\node_modules\a\a.exe"   %*`:                                                                    {folder + "/node_modules/a/a.exe"},
		`call other.bat %*`:                                                                                    nil,
	} {
		p, err := At(put(t, filepath.Join(folder, "a.CMD"), "@ECHO off\r\n"+line+"\r\n"))
		if _, refused := errors.AsType[*agent.Failure](err); refused != (want == nil) || !refused && strings.Join(p.argv, "|") != strings.Join(want, "|") {
			t.Errorf("%s gave %q, %v", line, p.argv, err)
		}
	}
}

func TestAProbeThatHangsFails(t *testing.T) {
	p, err := Harness{ProbeTimeout: 1}.at(put(t, filepath.Join(t.TempDir(), "agent"), "#!/bin/sh\nsleep 600\n"))
	if status, _ := Supported(p.Output(t.Context()), BareVersion, Output{}); err != nil || status != agent.CheckFailed {
		t.Errorf("got %s, %v", status, err)
	}
}
