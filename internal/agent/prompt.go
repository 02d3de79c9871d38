package agent

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// maxImage is about what model providers take. A larger image is only named.
const maxImage = 5 << 20

// Message is the prompt as an agent should get it, with the attachments named.
func (t *Turn) Message() string {
	message := t.Prompt
	// An agent's own slash commands can run code or switch its permissions, whatever the mode.
	if strings.HasPrefix(strings.TrimSpace(message), "/") {
		message = "Message: " + message
	}
	if len(t.Attachments) > 0 {
		message += "\n\nAttached files:"
	}
	for _, file := range t.Attachments {
		message += "\n" + file.Path
	}
	return message
}

// Image is an attachment that a model can be shown.
type Image struct{ Mime, Base64 string }

// attach checks an attachment, and reads it if it is an image.
func (t *Turn) attach(file Attachment) error {
	info, err := os.Stat(file.Path)
	if err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(file.Path) {
		return fmt.Errorf("there is no file %q to attach; give the path of one that exists", file.Path)
	} else if !file.IsImage() || info.Size() > maxImage {
		return nil
	}
	data, err := os.ReadFile(file.Path)
	t.Images = append(t.Images, Image{file.Mime, base64.StdEncoding.EncodeToString(data)})
	return err
}
