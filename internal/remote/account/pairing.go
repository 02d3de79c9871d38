package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"time"

	"bridge/internal/store"
	"bridge/internal/timing"
)

// Why a pairing can fail.
var (
	ErrDeclined = errors.New("the pairing was declined; start again if that was a mistake")
	ErrExpired  = errors.New("the pairing was not confirmed in time; start again for a new code")
)

const (
	shortestInterval = 3
	longestWait      = 600
	// A link must fit a QR code.
	longestLink = 1000
	longestCode = 64
)

// Code is what the owner needs to confirm a pairing. It holds no credential.
type Code struct {
	Link    string    `json:"link"`
	Code    string    `json:"code"`
	Expires time.Time `json:"expires"`
}

type ticket struct {
	ID         string `json:"pairing_id"`
	DeviceCode string `json:"device_code"`
}

// Pair asks for a code, shows it, and waits until the owner confirms it in their account.
func (s Service) Pair(ctx context.Context, name string, show func(Code)) (Device, error) {
	var started struct {
		ticket
		UserCode  string  `json:"user_code"`
		Link      string  `json:"verification_uri_complete"`
		ExpiresIn float64 `json:"expires_in"`
		Interval  float64 `json:"interval"`
	}
	about := map[string]string{"name": name, "platform": strings.Replace(runtime.GOOS, "windows", "win32", 1)}
	if err := (Device{Service: s}).call(ctx, http.MethodPost, "/pairings", about, &started); err != nil {
		return Device{}, err
	}
	if started.ID == "" || started.DeviceCode == "" || started.UserCode == "" || len(started.UserCode) > longestCode {
		return Device{}, fmt.Errorf("%s sent no usable pairing code; check the address", s.Host())
	}
	link, err := url.Parse(started.Link)
	if err != nil || !store.IsPrivateInTransit(link) || len(started.Link) > longestLink {
		return Device{}, fmt.Errorf("%s sent a link that is not a plain HTTPS address, so Bridge will not open it; check the service's address", s.Host())
	}
	wait := seconds(cmp.Or(max(started.ExpiresIn, 0), longestWait))
	show(Code{Link: link.String(), Code: started.UserCode, Expires: time.Now().Add(wait)})
	ctx, cancel := context.WithTimeoutCause(ctx, wait, ErrExpired)
	defer cancel()
	return s.await(ctx, started.ticket, seconds(max(started.Interval, shortestInterval)))
}

func seconds(count float64) time.Duration {
	return time.Duration(min(count, longestWait) * float64(time.Second))
}

// await polls again after a failure, since the owner may be halfway through signing in.
func (s Service) await(ctx context.Context, t ticket, interval time.Duration) (Device, error) {
	var failure error
	for {
		if !timing.Sleep(ctx, interval) {
			if failure != nil {
				return Device{}, fmt.Errorf("%w (last of all, %w)", context.Cause(ctx), failure)
			}
			return Device{}, context.Cause(ctx)
		}
		var answer struct {
			Status     string `json:"status"`
			Credential string `json:"device_token"`
		}
		if failure = (Device{Service: s}).call(ctx, http.MethodPost, "/pairings/poll", t, &answer); failure != nil {
			continue
		}
		switch answer.Status {
		case "", "pending":
		case "approved":
			if answer.Credential == "" {
				return Device{}, fmt.Errorf("%s approved the pairing but sent no credential; try again", s.Host())
			}
			return Device{s, answer.Credential}, nil
		case "expired":
			return Device{}, ErrExpired
		default:
			return Device{}, ErrDeclined
		}
	}
}
