package rig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var must = Must

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contains ends the test unless the text holds every phrase.
func Contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is missing from:\n%.3000s", phrase, text)
		}
	}
}

// Lacks ends the test if the text holds any of the phrases.
func Lacks(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("%q must not be in:\n%.3000s", phrase, text)
		}
	}
}

// Refused ends the test unless the command failed, with each of the phrases in its standard error.
func (o Output) Refused(t testing.TB, phrases ...string) {
	t.Helper()
	if o.Code == 0 {
		t.Fatalf("the command succeeded, want a refusal with %q:\n%s%s", phrases, o.Stdout, o.Stderr)
	}
	Contains(t, o.Stderr, phrases...)
}

// Decode ends the test unless the text is JSON for a T.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

// WriteFile makes a file, which may be a script to run, and the folders above it.
func WriteFile(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
}
