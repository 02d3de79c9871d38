package settings

import (
	"errors"
	"fmt"
	"strings"

	"bridge/internal/store"
)

// Route says how the remote door is reached, once the owner has opened it. It cannot open it.
type Route struct {
	// Cloudflared is the program to use in place of the one on PATH.
	Cloudflared string `toml:"cloudflared"`
	// PublicURL is the owner's own proxy, which takes the place of the tunnel and forwards to Port.
	PublicURL string `toml:"public_url"`
	Port      int    `toml:"remote_port"`
}

func (r Route) parse() (Route, error) {
	r.Cloudflared, r.PublicURL = strings.TrimSpace(r.Cloudflared), strings.TrimSpace(r.PublicURL)
	if r.Port < 0 || r.Port > 65535 {
		return r, fmt.Errorf("remote_port is %d, not a port from 1 to 65535", r.Port)
	}
	if strings.ContainsFunc(r.Cloudflared, func(c rune) bool { return c < ' ' }) {
		return r, errors.New("cloudflared holds a control character; put a path with backslashes in single quotes")
	}
	if r.PublicURL == "" {
		return r, nil
	}
	var err error
	if r.PublicURL, err = store.ParseBaseURL(r.PublicURL); err != nil {
		return r, fmt.Errorf("public_url %w", err)
	}
	return r, nil
}
