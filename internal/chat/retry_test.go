package chat

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetriesAreBoundedAndObeyTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var retrier Retrier
		count := func(noRetry bool, err error) (made int) {
			_ = retrier.Do(t.Context(), noRetry, func() error { made++; return err })
			return made
		}
		busy, start := errors.New("busy"), time.Now()
		if count(true, &Retryable{Cause: busy, After: time.Minute}) != 1 || count(true, nil) != 0 {
			t.Error("a request with noRetry was repeated, or ignored the quiet time")
		}
		if count(false, nil) != 1 || time.Since(start) != time.Minute {
			t.Errorf("the next request went after %v", time.Since(start))
		}
		if count(false, ErrMaybeSent) != 1 || count(false, &Retryable{Cause: busy}) != attempts {
			t.Error("a send in doubt was repeated, or a safe one was not")
		}
	})
}
