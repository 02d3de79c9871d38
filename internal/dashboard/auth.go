package dashboard

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"bridge/internal/settings"
	"bridge/internal/timing"
)

const (
	signInPath = "/sign-in/"
	cookieName = "bridge-dashboard"
	maxBody    = 1 << 20

	signInAgain = `Run "bridge dashboard", or choose Dashboard in Bridge's settings, for a new link.`
)

type credential struct {
	secret  string
	expires time.Time
}

func (c credential) live() bool { return !timing.Passed(c.expires) }

func (c credential) accepts(secret string) bool {
	return c.live() && subtle.ConstantTimeCompare([]byte(c.secret), []byte(secret)) == 1
}

func (d *Dashboard) routes() http.Handler {
	pages := http.NewServeMux()
	pages.Handle("GET /{base}/{$}", http.RedirectHandler(channelKind+"/"+settings.ChatID, http.StatusSeeOther))
	pages.HandleFunc("GET /{base}/{kind}/{id}", d.sectionPage(nil))
	pages.HandleFunc("POST /{base}/{kind}/{id}", d.sectionPage(d.saveSection))
	pages.HandleFunc("POST /{base}/{kind}/{id}/use", d.sectionPage(d.useSection))
	pages.HandleFunc("POST /{base}/sign-out", d.signOut)
	all := http.NewServeMux()
	all.HandleFunc("GET "+signInPath+"{code}", d.signIn)
	all.Handle("/api/", d.requireToken(d.api()))
	all.Handle("/", d.requireCookie(pages))
	return all
}

// checkOrigin refuses requests from other origins, and DNS rebinding.
func checkOrigin(address string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy(), "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
			// With no referrer at all, a form would be sent with the Origin "null".
			"Referrer-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		switch origin := r.Header.Values("Origin"); {
		case r.Host != address:
			refuse(w, r, http.StatusForbidden, "Unexpected host", "Use the address exactly as Bridge gave it.")
		case len(origin) > 1 || len(origin) == 1 && origin[0] != "http://"+address:
			refuse(w, r, http.StatusForbidden, "Another site sent this", "Only the dashboard's own pages may call it.")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// signIn trades the link for a session, which replaces any other.
//
// A browser sends a host's cookies to all of its ports, and so to any server that an agent starts.
// This one is therefore tied to a secret path, which no other origin can learn.
func (d *Dashboard) signIn(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	valid := d.link.accepts(r.PathValue("code"))
	if valid {
		d.link, d.session, d.basePath = credential{}, credential{rand.Text(), time.Now().Add(idleTimeout)}, "/"+strings.ToLower(rand.Text())+"/"
	}
	token, basePath := d.session.secret, d.basePath
	d.mu.Unlock()
	switch {
	case !valid:
		refuse(w, r, http.StatusUnauthorized, "This link is used up", "A link works once, for five minutes. "+signInAgain)
	case wantsJSON(r):
		writeJSON(w, http.StatusOK, map[string]string{"token": token})
	default:
		http.SetCookie(w, &http.Cookie{Name: cookieName, Value: token, Path: basePath, HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, basePath, http.StatusSeeOther)
	}
}

func (d *Dashboard) signOut(w http.ResponseWriter, _ *http.Request) {
	d.Close()
	render(w, http.StatusOK, page{Title: "Signed out", Message: "The dashboard no longer listens. You can close this tab.", Theme: d.host.Theme()})
}

// renew reports whether a token is the session's, and if so keeps the session alive.
func (d *Dashboard) renew(token string) (basePath string, valid bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if valid = d.session.accepts(token); valid {
		d.session.expires = time.Now().Add(idleTimeout)
	}
	return d.basePath, valid
}

func (d *Dashboard) requireCookie(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signedIn := false
		// Another port can set a cookie of the same name.
		for _, cookie := range r.CookiesNamed(cookieName) {
			basePath, valid := d.renew(cookie.Value)
			signedIn = signedIn || valid && strings.HasPrefix(r.URL.Path, basePath)
		}
		switch {
		case !signedIn:
			refuse(w, r, http.StatusUnauthorized, "You are not signed in", signInAgain)
		case r.Method == http.MethodPost && r.Header.Get("Origin") == "":
			refuse(w, r, http.StatusForbidden, "This came from no page", "Save from the dashboard's own form.")
		default:
			withBody(w, r, next)
		}
	})
}

func (d *Dashboard) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, valid := d.renew(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); {
		case !valid:
			refuse(w, r, http.StatusUnauthorized, "Bad or missing token", `Get one from the link that "bridge dashboard" prints.`)
		case r.Method != http.MethodGet && !strings.HasPrefix(r.Header.Get("Content-Type"), jsonType):
			refuse(w, r, http.StatusForbidden, "Not JSON", "Send the header Content-Type: "+jsonType+".")
		default:
			withBody(w, r, next)
		}
	})
}

// withBody reads the whole body before it calls next.
func withBody(w http.ResponseWriter, r *http.Request, next http.Handler) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		refuse(w, r, http.StatusRequestEntityTooLarge, "Too large", fmt.Sprintf("Nothing was saved. Send at most %d MiB.", maxBody>>20))
	case err != nil:
		refuse(w, r, http.StatusBadRequest, "Cut short", "Nothing was saved. Send it again.")
	default:
		r.Body = io.NopCloser(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
		next.ServeHTTP(w, r)
	}
}

func wantsJSON(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/api/") || strings.HasPrefix(r.Header.Get("Accept"), jsonType)
}

func refuse(w http.ResponseWriter, r *http.Request, status int, cause, next string) {
	// The server would otherwise wait for the body before it answers.
	w.Header().Set("Connection", "close")
	if wantsJSON(r) {
		writeError(w, status, errors.New(cause+". "+next))
	} else {
		render(w, status, page{Title: cause, Message: next})
	}
}
