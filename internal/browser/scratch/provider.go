package scratch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/coder/websocket"

	"bridge/internal/browser/network"
	"bridge/internal/settings"
)

const longestAnswer = 1 << 20

// The names under which providers return a new browser's address.
var addressFields = []string{"connectUrl", "cdp_ws_url", "cdpUrl", "cdp_url", "webSocketDebuggerUrl"}

var errRedirect = errors.New("it redirects, which Bridge never follows")

// Provider is a service that runs browsers.
type Provider struct {
	settings.RemoteBrowser
	// Transport, if set, takes the place of the one that reaches only public addresses.
	Transport http.RoundTripper
}

// Host is where the credential goes.
func (p Provider) Host() string {
	address, _ := url.Parse(p.URL)
	return address.Host
}

// Check fails if the credential is missing.
func (p Provider) Check() error {
	if p.KeyVariable != "" && p.key() == "" {
		return fmt.Errorf("the remote browser's key is missing; the owner must set %s where Bridge runs", p.KeyVariable)
	}
	return nil
}

func (p Provider) key() string { return strings.TrimSpace(os.Getenv(p.KeyVariable)) }

func (p Provider) client() *http.Client {
	return &http.Client{
		Transport:     cmp.Or[http.RoundTripper](p.Transport, &http.Transport{DialContext: network.DialPublic, DisableKeepAlives: true}),
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirect },
	}
}

// signed returns the configured address and the headers for it, with the credential in one of them.
func (p Provider) signed() (string, http.Header) {
	address, _ := url.Parse(p.URL)
	header := http.Header{}
	switch {
	case p.KeyVariable == "":
	case p.KeyQuery != "":
		query := address.Query()
		query.Set(p.KeyQuery, p.key())
		address.RawQuery = query.Encode()
	case p.KeyHeader == "" || strings.EqualFold(p.KeyHeader, "Authorization"):
		header.Set("Authorization", "Bearer "+p.key())
	default:
		header.Set(p.KeyHeader, p.key())
	}
	return address.String(), header
}

// dial connects to a browser of the provider's.
func (p Provider) dial(ctx context.Context) (socket *websocket.Conn, err error) {
	address, header := p.signed()
	if strings.HasPrefix(address, "https:") {
		// The answer holds its own credential, and may name any host, so the owner's is not sent there.
		address, err = p.create(ctx, address, header)
		header = nil
	}
	if err == nil {
		var response *http.Response
		socket, response, err = websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: p.client(), HTTPHeader: header}) //nolint:bodyclose // Dial closes it.
		if err != nil && response != nil {
			err = refusal(response)
		}
	}
	// Such an error quotes the address, which may hold a credential.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, fmt.Errorf("the remote browser provider at %s failed: %w; the owner can check remote_browser in settings.toml", p.Host(), err)
	}
	return socket, nil
}

// refusal leaves the provider's own words out, since they may repeat the credential.
func refusal(response *http.Response) error {
	if response.StatusCode/100 == http.StatusMultipleChoices/100 {
		return errRedirect
	}
	return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// create asks for a new browser, and returns its address.
func (p Provider) create(ctx context.Context, endpoint string, header http.Header) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(cmp.Or(p.Body, "{}")))
	if err != nil {
		return "", err
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	response, err := p.client().Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", refusal(response)
	}
	var answer map[string]any
	// An answer that is not JSON has no address either.
	_ = json.NewDecoder(io.LimitReader(response.Body, longestAnswer)).Decode(&answer)
	for _, field := range addressFields {
		text, _ := answer[field].(string)
		if address, err := url.Parse(text); err == nil && address.Scheme == "wss" {
			return text, nil
		}
	}
	return "", fmt.Errorf("its answer has no wss:// address under %s", strings.Join(addressFields, ", "))
}
