package remote

import (
	"context"
	"log/slog"

	"bridge/internal/platform"
	"bridge/internal/settings"
	"bridge/internal/timing"
)

const enabled = "enabled"

// keepAwakeSetting words the setting as Status does.
func keepAwakeSetting(settings *settings.File) string {
	if current, _ := settings.Load(); current.KeepAwake {
		return enabled
	}
	return "disabled"
}

func (m *Manager) keepAwakeState() string {
	state := keepAwakeSetting(m.Settings)
	if state == enabled && m.awakeFailed.Load() {
		return platform.Unsupported
	}
	return state
}

// keepAwake prevents idle sleep, whenever the setting is on, until ctx ends.
func (m *Manager) keepAwake(ctx context.Context) {
	for ctx.Err() == nil {
		state := keepAwakeSetting(m.Settings)
		m.awakeFailed.Store(false)
		m.Changed()
		unchanged, stop := context.WithCancel(ctx)
		go func() {
			defer stop()
			for timing.Sleep(unchanged, pollEvery) {
				if keepAwakeSetting(m.Settings) != state {
					return
				}
			}
		}()
		if state == enabled {
			if err := platform.KeepAwake(unchanged); err != nil {
				slog.Warn("this computer cannot be kept awake", "error", err)
				m.awakeFailed.Store(true)
				m.Changed()
			}
		}
		<-unchanged.Done()
	}
}
