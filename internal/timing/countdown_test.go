package timing

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAHeldCountdownDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, expired := time.Now(), make(chan struct{})
		countdown := NewCountdown(time.Minute, func() { close(expired) })
		for _, held := range []bool{true, true, false, false} {
			time.Sleep(20 * time.Second)
			countdown.Hold(held)
		}
		if <-expired; time.Since(start) != 100*time.Second {
			t.Fatalf("it expired after %v, want its minute and the 40 s that it was held", time.Since(start))
		}
	})
}
