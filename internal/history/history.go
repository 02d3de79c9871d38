// Package history turns exported chats into the private context of chat runs: masked transcripts and their index.
package history

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"bridge/internal/textfile"
)

// Limits, all far above real exports.
const (
	// longestRecord bounds what is held in memory at once: a line or a message.
	longestRecord     = 64 << 20
	mostConversations = 200_000
)

var errTooLong = fmt.Errorf("it is longer than %d MiB; take it out of the export", longestRecord>>20)

// Options say what to import.
type Options struct {
	// Source is an export: a zip, the folder that it unpacks to, or a bare file.
	Source string
	// Match keeps only the conversations whose title holds it, in any case.
	Match string
	// Order says how a WhatsApp export writes dates. If it is empty, the file must show that.
	Order DateOrder
	// Progress, if set, hears how many of the export's bytes have been read.
	Progress func(done, total int64)
}

// Result is what an import did.
type Result struct {
	Conversations int `json:"conversations"`
	Messages      int `json:"messages"`
	// Masked counts the secrets that were replaced.
	Masked int `json:"masked"`
	// Notes tell of anything that was left out.
	Notes []string `json:"notes"`
}

type message struct {
	speaker, text string
	// time is zero if the export gives none.
	time time.Time
	// unknownRole marks one whose text is left out, and unreadTime one whose time is.
	unknownRole, unreadTime bool
}

// importer is one import under way.
type importer struct {
	Options
	ctx    context.Context
	folder *os.Root
	// staging is where transcripts wait until the whole export has been read.
	staging                   string
	listed                    []listing
	result                    Result
	unmatched                 int
	unknownRoles, unreadTimes omission
	done, total               int64
}

// Import writes an export's conversations into folder and lists them in its index. If it fails, it adds nothing.
func Import(ctx context.Context, folder *os.Root, options Options) (Result, error) {
	files, closeSource, err := findExports(options.Source)
	if err != nil {
		return Result{}, err
	}
	defer closeSource()
	im := &importer{Options: options, ctx: ctx, folder: folder, staging: ".import-" + rand.Text(), result: Result{Notes: []string{}}}
	if err := folder.Mkdir(im.staging, 0o700); err != nil {
		return Result{}, err
	}
	defer func() { _ = folder.RemoveAll(im.staging) }()
	for _, file := range files {
		im.total += file.size
	}
	for _, file := range files {
		if err := im.read(file); ctx.Err() != nil {
			return Result{}, errors.New("the import was interrupted, and added nothing")
		} else if err != nil {
			return Result{}, fmt.Errorf("%s: %w", file.name, err)
		}
	}
	im.result.Notes = append(im.result.Notes, im.omissions()...)
	switch {
	case len(im.listed) > 0:
		return im.result, im.publish()
	case len(im.result.Notes) > 0:
		return Result{}, fmt.Errorf("nothing was imported. %s", strings.Join(im.result.Notes, " "))
	case im.unmatched > 0:
		return Result{}, fmt.Errorf("no title of its %d conversations holds %q; try another --match, or none", im.unmatched, im.Match)
	}
	return Result{}, fmt.Errorf("%s holds no messages; %s", options.Source, expectedSources)
}

func (im *importer) read(file export) error {
	kind, err := file.kind()
	switch {
	case err != nil:
		return err
	case kind == jsonArray:
		return im.scan(file, im.readConversations)
	case kind == jsonLines:
		return im.scan(file, func(text io.Reader) error { return im.readSession(file.title, text) })
	}
	return im.readWhatsApp(file)
}

// scan gives read a file's text, and reports the progress.
func (im *importer) scan(file export, read func(io.Reader) error) error {
	raw, err := file.open()
	if err != nil {
		return err
	}
	defer raw.Close()
	return read(decode(readerFunc(func(buffer []byte) (int, error) {
		if err := im.ctx.Err(); err != nil {
			return 0, err
		}
		n, err := raw.Read(buffer)
		if im.done += int64(n); im.Progress != nil {
			im.Progress(im.done, im.total)
		}
		return n, err
	})))
}

func (im *importer) fits(title string) bool {
	// macOS spells the accents in a file's name otherwise than a keyboard does.
	fold := func(text string) string { return strings.ToLower(norm.NFC.String(text)) }
	return strings.Contains(fold(title), fold(im.Match))
}

// matches is fits, and counts the conversations that are left out.
func (im *importer) matches(title string) bool {
	if !im.fits(title) {
		im.unmatched++
		return false
	}
	return true
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(buffer []byte) (int, error) { return read(buffer) }

func decode(raw io.Reader) io.Reader { return textfile.NewReader(bufio.NewReaderSize(raw, 64<<10)) }

// recordReader fails once it has read too much since held was last set to 0.
type recordReader struct {
	text io.Reader
	held int
}

func (r *recordReader) Read(buffer []byte) (int, error) {
	if r.held > longestRecord {
		return 0, errTooLong
	}
	n, err := r.text.Read(buffer)
	r.held += n
	return n, err
}

// eachLine numbers the lines from 1, and names the line in any error.
func eachLine(text io.Reader, take func(number int, line []byte) error) error {
	record := &recordReader{text: text}
	lines := bufio.NewReader(record)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		last := errors.Is(err, io.EOF)
		if record.held = 0; last {
			err = nil
		}
		for part := range bytes.SplitSeq(bytes.TrimRight(line, "\r\n"), []byte("\r")) {
			if err == nil {
				err = take(number, part)
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		} else if last {
			return nil
		}
	}
}
