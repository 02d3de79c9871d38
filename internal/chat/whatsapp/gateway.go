package whatsapp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"bridge/internal/chat"
)

type object = map[string]any

// request is one call of the gateway's REST API.
type request struct {
	method, path, chat string
	body               object
	// reply takes a JSON answer, and raw any other.
	reply any
	raw   *[]byte
	// once marks a call that must not take effect twice.
	once, noRetry bool
}

// gatewayError is an error that the gateway gave.
type gatewayError struct {
	status            int
	Message           any
	RetryAfterSeconds float64
}

func (r *gatewayError) Error() string {
	if r.status == http.StatusUnauthorized || r.status == http.StatusForbidden {
		return fmt.Sprintf("the gateway refused the key (%d); give Bridge a key with the operator role", r.status)
	}
	return fmt.Sprintf("the gateway answered %d: %.300s", r.status, fmt.Sprint(r.Message))
}

func sessionPath(id string) string { return "/api/sessions/" + url.PathEscape(id) }

func (t *transport) do(ctx context.Context, call request) error {
	var body []byte
	if call.body != nil {
		body, _ = json.Marshal(call.body)
	}
	key := rand.Text()
	return t.retrier.Do(ctx, call.noRetry, func() error {
		attempt, err := http.NewRequestWithContext(ctx, call.method, strings.TrimRight(t.Values.String("baseUrl"), "/")+call.path, bytes.NewReader(body))
		if err != nil {
			return fmt.Errorf("the gateway's address is wrong: %w", err)
		}
		attempt.Header.Set("X-API-Key", t.Secrets["apiKey"])
		if body != nil {
			attempt.Header.Set("Content-Type", "application/json")
		}
		if call.once {
			attempt.Header.Set("Idempotency-Key", key)
		}
		response, err := t.client.Do(attempt)
		if err != nil {
			silence := fmt.Errorf("no gateway answers at %s; start OpenWA, or correct its address", t.Values.String("baseUrl"))
			if chat.NeverSent(err) {
				return &chat.Retryable{Cause: silence}
			}
			return call.inDoubt(silence)
		}
		defer response.Body.Close()
		return call.read(response)
	})
}

func (call request) read(response *http.Response) error {
	content, err := chat.ReadFile(response.Body)
	switch {
	case response.StatusCode/100 != 2:
	case call.raw != nil:
		*call.raw = content
		return err
	case call.reply != nil && json.Unmarshal(content, call.reply) != nil:
		return fmt.Errorf("what answers at %s is not an OpenWA gateway; correct its address", response.Request.URL.Host)
	default:
		return nil
	}
	refused := &gatewayError{status: response.StatusCode, Message: http.StatusText(response.StatusCode)}
	_ = json.Unmarshal(content, refused)
	switch refused.status {
	case http.StatusConflict, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		seconds, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64)
		return &chat.Retryable{Cause: refused, After: time.Duration(max(seconds, refused.RetryAfterSeconds) * float64(time.Second))}
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		return call.inDoubt(refused)
	}
	return refused
}

// inDoubt is the error of a call that may have taken effect. Older gateways ignore the Idempotency-Key.
func (call request) inDoubt(cause error) error {
	if call.once {
		return fmt.Errorf("%w: %w", chat.ErrMaybeSent, cause)
	}
	return &chat.Retryable{Cause: cause}
}
