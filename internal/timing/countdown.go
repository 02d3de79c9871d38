package timing

import "time"

// Countdown is a timer that can be held. Like any timer, it stalls while the computer sleeps.
// It is not safe for concurrent use.
type Countdown struct {
	timer *time.Timer
	left  time.Duration
	// since is zero while the countdown is held.
	since time.Time
}

// NewCountdown calls expire once it has run for the whole duration.
func NewCountdown(duration time.Duration, expire func()) *Countdown {
	return &Countdown{timer: time.AfterFunc(duration, expire), left: duration, since: time.Now()}
}

// Hold stops the countdown, or with false lets it go on from where it stopped.
func (c *Countdown) Hold(held bool) {
	switch {
	case held && c.timer.Stop():
		c.left, c.since = c.left-time.Since(c.since), time.Time{}
	case !held && c.since.IsZero():
		c.since = time.Now()
		c.timer.Reset(c.left)
	}
}
