package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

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

func parseSites(value any) (any, error) {
	var sites []Site
	for _, site := range value.([]Site) {
		host := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(site.Host)), "*.")
		if !strings.Contains(host, "://") {
			host = "https://" + host
		}
		address, err := url.Parse(host)
		if err != nil || address.Hostname() == "" || strings.Trim(address.Path, "/") != "" {
			return nil, fmt.Errorf(`%q needs a host with no path, like "github.com"`, site.Host)
		}
		if strings.TrimSpace(site.Use) == "" {
			return nil, fmt.Errorf(`%q needs a "use", which says what to use for it`, site.Host)
		}
		sites = append(sites, Site{Host: address.Host, Use: strings.TrimSpace(site.Use)})
	}
	return sites, nil
}

func parseRemoteBrowser(value any) (any, error) {
	r := value.(RemoteBrowser)
	for _, field := range []*string{&r.URL, &r.Body, &r.KeyVariable, &r.KeyQuery, &r.KeyHeader} {
		*field = strings.TrimSpace(*field)
	}
	if r == (RemoteBrowser{}) {
		return r, nil
	}
	address, err := url.Parse(r.URL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "wss":
		return r, errors.New("needs a url that starts with https:// or wss://")
	case address.User != nil || regexp.MustCompile(`(?i)(^|&)[^=&]*(key|token|secret|password|jwt)=`).MatchString(address.RawQuery):
		return r, errors.New("has a url that holds a credential; put that in an environment variable, and name it in key_variable")
	case !regexp.MustCompile(`^([A-Za-z_]\w*)?$`).MatchString(r.KeyVariable):
		return r, errors.New("needs in key_variable the name of an environment variable, not the key")
	case r.KeyVariable == "" && r.KeyQuery+r.KeyHeader != "", r.KeyQuery != "" && r.KeyHeader != "":
		return r, errors.New("must give key_variable, and at most one of key_query and key_header")
	case r.Body != "" && !json.Valid([]byte(r.Body)):
		return r, errors.New("has a body that is not JSON")
	}
	r.URL = address.String()
	return r, nil
}
