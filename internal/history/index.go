package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"bridge/internal/lazy"
)

// Folder is where in a workspace chat runs find their context.
const Folder = "context"

const (
	indexName = "INDEX.md"
	indexHead = "# Private context\n\nEarlier conversations, newest first. Each link is a file beside this one.\n"
	// The transcripts are private even if the workspace is a repository.
	gitIgnore = "/conversation-*.md\n/" + indexName + "\n/.gitignore\n/.import-*\n"
)

// listing is a transcript's line in the index.
type listing struct{ file, day, line string }

var listingPattern = lazy.Regexp(`^- (?:(\d{4}-\d\d-\d\d) )?\[(?:\\.|[^\]])*\]\((conversation-[0-9a-f]{16}\.md)\)`)

func newListing(file, title string, t *transcript) listing {
	l := listing{file: file, line: fmt.Sprintf("[%s](%s)", title, file)}
	if !t.latest.IsZero() {
		l.day = t.latest.Format(time.DateOnly)
		l.line = l.day + " " + l.line
	}
	l.line = strings.TrimSpace("- " + l.line + " " + t.about)
	return l
}

// OpenFolder opens a workspace's context folder, and makes it if it is missing.
// Agents write in the workspace, so no link that leads out of it is followed.
func OpenFolder(workspace string) (*os.Root, error) {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := root.MkdirAll(Folder, 0o700); err != nil {
		return nil, fmt.Errorf("make the context folder in %s: %w; move away what has its name", workspace, err)
	}
	return root.OpenRoot(Folder)
}

// publish moves the staged transcripts into place and lists them, below whatever the owner wrote in the index.
func (im *importer) publish() error {
	own, all, err := im.readIndex()
	if err != nil {
		return fmt.Errorf("read %s: %w; move it away", indexName, err)
	}
	if _, err := im.folder.Lstat(".gitignore"); err != nil {
		if err := im.folder.WriteFile(".gitignore", []byte(gitIgnore), 0o600); err != nil {
			return err
		}
	}
	for _, l := range im.listed {
		// A transcript that is there already may have been edited by the owner.
		if _, err := im.folder.Lstat(l.file); err == nil {
			continue
		}
		if err := im.folder.Rename(path.Join(im.staging, l.file), l.file); err != nil {
			return err
		}
	}
	all = append(all, im.listed...)
	slices.SortStableFunc(all, func(a, b listing) int { return cmp.Compare(b.day, a.day) })
	var index strings.Builder
	index.WriteString(strings.TrimSpace(cmp.Or(own, indexHead)) + "\n\n")
	seen := map[string]bool{}
	for _, l := range all {
		if _, err := im.folder.Lstat(l.file); err == nil && !seen[l.file] {
			seen[l.file] = true
			index.WriteString(l.line + "\n")
		}
	}
	draft := path.Join(im.staging, indexName)
	if err := im.folder.WriteFile(draft, []byte(index.String()), 0o600); err != nil {
		return err
	}
	return im.folder.Rename(draft, indexName)
}

// readIndex parts the owner's own text from the listings.
func (im *importer) readIndex() (own string, listed []listing, err error) {
	file, err := im.folder.Open(indexName)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, nil
	} else if err != nil {
		return "", nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(decode(file))
	var text strings.Builder
	for line := range strings.Lines(string(content)) {
		if match := listingPattern().FindStringSubmatch(line); match != nil {
			listed = append(listed, listing{file: match[2], day: match[1], line: strings.TrimSpace(line)})
		} else {
			text.WriteString(line)
		}
	}
	return text.String(), listed, err
}
