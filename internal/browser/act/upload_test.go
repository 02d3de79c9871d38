package act_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"bridge/internal/browser/act"
	"bridge/internal/browser/effect"
)

func TestUploads(t *testing.T) {
	picture := act.File{Path: "/pictures/cat.png", Content: bytes.Repeat([]byte{0, 1, 255}, 500_000)}
	list := act.File{Path: "/notes/list", Content: []byte("milk")}
	plan := func(f *fixture, ref string, field object, files ...act.File) (*act.Plan, error) {
		f.Answer("upload.check", field)
		for _, op := range []string{"upload.chunk", "do.upload", "do.upload.opened", "chooser.intercept"} {
			f.Answer(op, nil)
		}
		return f.page.PlanUpload(f.t.Context(), ref, files)
	}
	scenario(t, "a field gets the bytes in pieces, and only once allowed", func(f *fixture) {
		upload, err := plan(f, photo, object{"own": true, "multiple": true}, picture, list)
		f.ok(err)
		f.equal(upload.Effect(), effect.Upload)
		f.equal(upload.Summary(shop), `Upload "cat.png", "list" with the "Photo" button on shop.test`)
		f.says(strings.Join(f.prompt(upload), "\n"), "File: /pictures/cat.png (1500000 bytes)", "File: /notes/list (4 bytes)")
		f.equal(len(f.Calls("upload.chunk")), 0)

		f.says(f.done(f.approve(upload)), "Gave the page the files.")
		var got [2][]byte
		for i, call := range f.Calls("upload.chunk") {
			var chunk struct {
				First bool
				File  int
				Data  []byte
			}
			f.ok(json.Unmarshal(call.Args, &chunk))
			f.equal(chunk.First, i == 0)
			f.equal(len(call.Args) < 1<<20, true)
			got[chunk.File] = append(got[chunk.File], chunk.Data...)
		}
		f.equal(bytes.Equal(got[0], picture.Content) && bytes.Equal(got[1], list.Content), true)
		listing := fmt.Sprint(f.last("do.upload")["files"])
		f.says(listing, "name:cat.png", "type:image/png")
		f.lacks(listing, "/pictures")
	})
	scenario(t, "a button is clicked for its chooser, and may not submit", func(f *fixture) {
		upload, err := plan(f, attach, object{}, list)
		f.ok(err)
		f.reacts(func() { f.equal(f.last("chooser.intercept")["enabled"], true) })
		f.done(f.approve(upload))
		f.lists(f.input(), clicked)
		f.equal(f.last("arm.pointer")["maySubmit"] == true, false)
		f.equal(len(f.Calls("do.upload.opened")), 1)
		f.equal(f.last("chooser.intercept")["enabled"] == true, false)
	})
	scenario(t, "a button keeps its own graver effect", func(f *fixture) {
		upload, err := plan(f, pay, object{}, list)
		f.ok(err)
		f.equal(upload.Effect(), effect.Pay)
	})
	scenario(t, "refusals", func(f *fixture) {
		_, err := plan(f, "", object{}, list)
		f.failed(err, "a ref is needed")
		_, err = plan(f, name, object{}, list)
		f.failed(err, "not a file field")
		_, err = plan(f, photo, object{"own": true}, picture, list)
		f.failed(err, "it takes one file")
		_, err = plan(f, photo, object{"own": true}, list)
		f.ok(err)
	})
}
