package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Browsing says where browser_open may send an agent. Each route still asks the owner.
type Browsing struct {
	Sites         []Site        `toml:"site"`
	RemoteBrowser RemoteBrowser `toml:"remote_browser"`
}

// Site names an MCP server or API that serves a host, and those under it, better than a browser.
type Site struct {
	Host string `toml:"host"`
	Use  string `toml:"use"`
}

// RemoteBrowser is a provider of browsers. It holds the name of a variable, never the credential.
type RemoteBrowser struct {
	// URL is a browser's wss:// address, or an https:// endpoint that creates one when it is posted Body.
	URL  string `toml:"url"`
	Body string `toml:"body"`
	// The key goes into the query parameter or the header of that name, or else is a bearer token.
	KeyVariable string `toml:"key_variable"`
	KeyQuery    string `toml:"key_query"`
	KeyHeader   string `toml:"key_header"`
}

func (b Browsing) parse() (parsed Browsing, err error) {
	for _, site := range b.Sites {
		host := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(site.Host)), "*.")
		if !strings.Contains(host, "://") {
			host = "https://" + host
		}
		address, err := url.Parse(host)
		if err != nil || address.Hostname() == "" || strings.Trim(address.Path, "/") != "" {
			return parsed, fmt.Errorf(`the site %q needs a host with no path, like "github.com"`, site.Host)
		}
		if strings.TrimSpace(site.Use) == "" {
			return parsed, fmt.Errorf(`the site %q needs a "use", which says what to use for it`, site.Host)
		}
		parsed.Sites = append(parsed.Sites, Site{Host: address.Host, Use: strings.TrimSpace(site.Use)})
	}
	if parsed.RemoteBrowser, err = b.RemoteBrowser.parse(); err != nil {
		return parsed, fmt.Errorf("remote_browser: %w", err)
	}
	return parsed, nil
}

func (r RemoteBrowser) parse() (RemoteBrowser, error) {
	for _, field := range []*string{&r.URL, &r.Body, &r.KeyVariable, &r.KeyQuery, &r.KeyHeader} {
		*field = strings.TrimSpace(*field)
	}
	if r == (RemoteBrowser{}) {
		return r, nil
	}
	address, err := url.Parse(r.URL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "wss":
		return r, errors.New("url must start with https:// or wss://")
	case address.User != nil || regexp.MustCompile(`(?i)(^|&)[^=&]*(key|token|secret|password|jwt)=`).MatchString(address.RawQuery):
		return r, errors.New("url holds a credential; put that in an environment variable, and name it in key_variable")
	case !regexp.MustCompile(`^([A-Za-z_]\w*)?$`).MatchString(r.KeyVariable):
		return r, errors.New("key_variable must be the name of an environment variable, not the key")
	case r.KeyVariable == "" && r.KeyQuery+r.KeyHeader != "", r.KeyQuery != "" && r.KeyHeader != "":
		return r, errors.New("give key_variable, and at most one of key_query and key_header")
	case r.Body != "" && !json.Valid([]byte(r.Body)):
		return r, errors.New("body is not JSON")
	}
	r.URL = address.String()
	return r, nil
}
