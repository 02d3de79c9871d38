package history

import (
	"bufio"
	"io"
	"os"
	"path"
)

// spool keeps a conversation's messages on disk, masked, until its end has shown their order and its title.
type spool struct {
	file *os.File
	out  *bufio.Writer
	size int64
}

// spooled is where a message is in the spool. One with no text has no size.
type spooled struct {
	start, size int64
	tally
}

func (im *importer) newSpool() (*spool, error) {
	file, err := im.folder.OpenFile(path.Join(im.staging, "spool"), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	return &spool{file: file, out: bufio.NewWriterSize(file, writeBuffer)}, err
}

// hold leaves a failed write for copy to report.
func (s *spool) hold(said message) spooled {
	held := spooled{start: s.size}
	held.size, held.tally = said.write(s.out)
	s.size += held.size
	return held
}

func (s *spool) copy(to *transcript, messages []spooled) error {
	err := s.out.Flush()
	buffer := make([]byte, min(s.size+1, writeBuffer))
	for _, held := range messages {
		if err == nil && held.size > 0 {
			// The writer's own ReadFrom would make a buffer for each message.
			_, err = io.CopyBuffer(struct{ io.Writer }{to.out}, io.NewSectionReader(s.file, held.start, held.size), buffer)
		}
		to.count(held.tally)
	}
	return err
}

// rewind makes room for the next conversation.
func (s *spool) rewind() error {
	s.out.Reset(s.file)
	s.size = 0
	_, err := s.file.Seek(0, io.SeekStart)
	return err
}
