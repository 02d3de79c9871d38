package service

import (
	"context"
	"fmt"

	"bridge/internal/owner"
)

// WindowWanted returns a channel that is closed when somebody next asks for the app's window.
func (s *Service) WindowWanted() <-chan struct{} { return s.windowWanted.wait() }

func (s surface) OpenWindow(context.Context) error {
	if s.host != owner.Tray {
		return fmt.Errorf("Bridge is already running with no window, as %q; end that, then start the app again", s.host)
	}
	s.gate.Note(s.from, "window", "", "Open Bridge's window")
	s.windowWanted.raise()
	return nil
}
