package history

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bridge/internal/textfile"
)

const expectedSources = `give the zip or conversations.json from ChatGPT or Claude, a Claude Code or Codex .jsonl, or what WhatsApp's "Export chat" made`

// Chat text packs about tenfold. A zip that promises more than both of these is a bomb.
const (
	bombSize  = 1 << 30
	bombRatio = 100
)

// export is one file of conversations. Its name is only ever shown, and never used as a path.
type export struct {
	name, title string
	size        int64
	open        func() (io.ReadCloser, error)
}

type kind int

const (
	plainText kind = iota
	whatsAppText
	jsonArray
	jsonLines
)

// kind goes by content, since people rename files.
func (e export) kind() (kind, error) {
	raw, err := e.open()
	if err != nil {
		return plainText, err
	}
	defer raw.Close()
	start, err := io.ReadAll(io.LimitReader(decode(raw), 4096))
	if errors.Is(err, textfile.ErrCut) {
		// Reading the file will tell whether that matters.
		err = nil
	}
	start = bytes.TrimSpace(start)
	line, _, _ := bytes.Cut(start, []byte("\n"))
	switch _, isHeader := parseHeader(cleanLine(line)); {
	case isHeader:
		return whatsAppText, err
	case bytes.HasPrefix(start, []byte("{")):
		return jsonLines, err
	case bytes.HasPrefix(start, []byte("[")) && bytes.HasPrefix(bytes.TrimSpace(start[1:]), []byte("{")):
		return jsonArray, err
	}
	return plainText, err
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// findExports lists the files of a source that hold conversations.
func findExports(source string) (files []export, closeSource func(), err error) {
	closeSource = func() {}
	info, err := os.Stat(source)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; %s", err, expectedSources)
	}
	switch {
	case info.IsDir():
		files, err = listFolder(source)
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a file or a folder; save the export first", source)
	case !isZip(source):
		return []export{onDisk(source, info)}, closeSource, nil
	default:
		archive, err := zip.OpenReader(source)
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
			return nil, nil, fmt.Errorf("%s is a damaged zip (%w); download it again", source, err)
		}
		files, closeSource = listZip(archive), func() { _ = archive.Close() }
	}
	if err != nil {
		return nil, nil, err
	}
	files = choose(files, stem(info.Name()))
	var unpacked int64
	for _, file := range files {
		unpacked += file.size
	}
	if len(files) == 0 {
		err = fmt.Errorf("%s holds no chat export; %s", source, expectedSources)
	} else if !info.IsDir() && unpacked > max(bombSize, bombRatio*info.Size()) {
		err = fmt.Errorf("%s would unpack to over %d times its size, as no real export does; download it again", source, bombRatio)
	}
	if err != nil {
		closeSource()
	}
	return files, closeSource, err
}

func isZip(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return string(start) == "PK\x03\x04"
}

func onDisk(name string, info fs.FileInfo) export {
	return export{name: filepath.ToSlash(name), title: stem(info.Name()), size: info.Size(), open: func() (io.ReadCloser, error) { return os.Open(name) }}
}

func listFolder(folder string) (files []export, err error) {
	// The separator makes the walk follow the folder itself if it is a link.
	err = filepath.WalkDir(folder+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, onDisk(name, info))
		}
		return err
	})
	return files, err
}

func listZip(archive *zip.ReadCloser) (files []export) {
	for _, entry := range archive.File {
		if name := strings.ReplaceAll(entry.Name, `\`, "/"); entry.Mode().IsRegular() {
			// Reading fails past the size that an entry declares. The cap keeps a sum of sizes from overflowing.
			files = append(files, export{name: name, title: stem(name), size: int64(min(entry.UncompressedSize64, 1<<40)), open: entry.Open})
		}
	}
	return files
}

// choose tells the conversations from the media and account data beside them, by the first naming that fits.
func choose(files []export, container string) []export {
	for _, naming := range []string{"_chat.txt", "conversations*.json", "*.txt", "*.jsonl", "*.json"} {
		chosen := slices.DeleteFunc(slices.Clone(files), func(file export) bool {
			name := strings.ToLower(path.Base(file.name))
			// macOS adds a hidden twin of each file to a zip.
			if named, _ := path.Match(naming, name); !named || strings.HasPrefix(name, ".") {
				return true
			}
			kind, err := file.kind()
			if path.Ext(name) == ".txt" && naming != "_chat.txt" && errors.Is(err, textfile.ErrNotText) {
				// Any attachment may be a text file, in any encoding.
				err = nil
			}
			return err == nil && (kind == plainText || path.Ext(name) == ".txt" && kind != whatsAppText)
		})
		if len(chosen) == 1 && naming == "_chat.txt" {
			chosen[0].title = container
		}
		if len(chosen) > 0 {
			return chosen
		}
	}
	return nil
}
