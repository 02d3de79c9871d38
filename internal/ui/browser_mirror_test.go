package ui

import (
	"context"
	"errors"
	"image"
	"strings"
	"testing"
	"time"

	"bridge/internal/browser/lease"
)

// stumbling is a service whose first mirror fails.
type stumbling struct {
	*recorder
	failed bool
}

func (s *stumbling) Mirror(ctx context.Context, id string, paint func(*image.RGBA)) error {
	if !s.failed {
		s.failed = true
		return errors.New("the encoder does not answer")
	}
	return s.recorder.Mirror(ctx, id, paint)
}

func TestAMirrorThatFailsStartsAgain(t *testing.T) {
	onBench(t, func(b *bench) {
		b.app.service = &stumbling{recorder: b.service}
		b.show(leased(lease.Active))
		b.open(browserPage)
		b.expect()
		if text := textOf(b.window); !strings.Contains(text, "The encoder does not answer") {
			b.t.Errorf("the window says:\n%s", text)
		}
		b.wait(5 * time.Second)
		b.expect("watch l1")
	})
}
