package remote

import (
	"context"
	"log/slog"
	"sync/atomic"

	"bridge/internal/platform"
	"bridge/internal/settings"
	"bridge/internal/timing"
)

const enabled = "enabled"

// keepAwake follows the keep_awake setting.
type keepAwake struct {
	settings *settings.File
	changed  func()
	failed   atomic.Bool
}

// keepAwakeSetting words the setting as Status does.
func keepAwakeSetting(settings *settings.File) string {
	if current, _ := settings.Load(); current.KeepAwake {
		return enabled
	}
	return "disabled"
}

func (w *keepAwake) state() string {
	state := keepAwakeSetting(w.settings)
	if state == enabled && w.failed.Load() {
		return platform.Unsupported
	}
	return state
}

// hold prevents idle sleep, whenever the setting is on, until ctx ends.
func (w *keepAwake) hold(ctx context.Context) {
	for ctx.Err() == nil {
		state := keepAwakeSetting(w.settings)
		w.failed.Store(false)
		w.changed()
		unchanged, stop := context.WithCancel(ctx)
		go func() {
			defer stop()
			for timing.Sleep(unchanged, pollEvery) {
				if keepAwakeSetting(w.settings) != state {
					return
				}
			}
		}()
		if state == enabled {
			if err := platform.KeepAwake(unchanged); err != nil {
				slog.Warn("this computer cannot be kept awake", "error", err)
				w.failed.Store(true)
				w.changed()
			}
		}
		<-unchanged.Done()
	}
}
