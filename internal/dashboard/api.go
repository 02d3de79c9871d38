package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	"bridge/internal/agent"
	"bridge/internal/settings"
)

const jsonType = "application/json"

// sectionState names the secrets that are set, and holds none.
type sectionState struct {
	Manifest agent.Manifest  `json:"manifest"`
	Fields   []field         `json:"fields"`
	Values   settings.Values `json:"values"`
	Pinned   []string        `json:"pinned"`
	Secrets  []string        `json:"secrets"`
	Errors   []string        `json:"errors,omitempty"`
}

func (d *Dashboard) api() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/state", d.getState)
	mux.HandleFunc("POST /api/active", jsonHandler(d.postActive))
	mux.HandleFunc("PUT /api/harnesses/{id}/config", d.putConfig(harnessKind))
	mux.HandleFunc("PUT /api/channels/{id}/config", d.putConfig(channelKind))
	mux.HandleFunc("POST /api/restart", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusConflict, errors.New("no restart is needed; changes apply on the next turn"))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusNotFound, errors.New("there is no such route; start with GET /api/state"))
	})
	return mux
}

func (d *Dashboard) statesOf(ctx context.Context, sections ...section) (states []sectionState) {
	for _, s := range sections {
		resolved, err := d.host.Config.Resolve(ctx, s.Section)
		states = append(states, sectionState{s.Manifest, fieldsOf(s.Section), resolved.Values, keys(resolved.Pinned), keys(resolved.Secrets), lines(err)})
	}
	return states
}

func keys(set map[string]string) []string {
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func (d *Dashboard) getState(w http.ResponseWriter, r *http.Request) {
	c := d.catalog()
	workspace, err := d.host.Config.Workspace(r.Context())
	writeJSON(w, http.StatusOK, map[string]any{
		"activeHarness": c.Active, "workspace": workspace, "statusLine": d.statusLine(), "restartAvailable": false,
		"harnesses": d.statesOf(r.Context(), c.Harnesses...), "channels": d.statesOf(r.Context(), c.Channels...),
		"faults": append(append([]string{}, c.Faults...), lines(err)...),
	})
}

func (d *Dashboard) postActive(r *http.Request, body settings.Values) (map[string]any, error) {
	s, err := d.catalog().find(harnessKind, body.String("id"))
	if err != nil {
		return nil, err
	}
	return map[string]any{"ok": true, "activeHarness": s.ID}, d.use(r.Context(), s)
}

func (d *Dashboard) putConfig(kind string) http.HandlerFunc {
	return jsonHandler(func(r *http.Request, changes settings.Values) (map[string]any, error) {
		s, err := d.catalog().find(kind, r.PathValue("id"))
		if err == nil {
			err = d.save(r.Context(), s, changes)
		}
		return map[string]any{"ok": true, "values": d.statesOf(r.Context(), s)[0].Values}, err
	})
}

func jsonHandler(handle func(*http.Request, settings.Values) (map[string]any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body settings.Values
		// The decoder's own error could quote a secret.
		if json.NewDecoder(r.Body).Decode(&body) != nil {
			writeError(w, http.StatusBadRequest, errors.New("the body must be one JSON object"))
		} else if reply, err := handle(r, body); errors.Is(err, errNoSection) {
			writeError(w, http.StatusNotFound, err)
		} else if err != nil {
			writeError(w, http.StatusBadRequest, err)
		} else {
			writeJSON(w, http.StatusOK, reply)
		}
	}
}

func writeError(w http.ResponseWriter, status int, err error) {
	writeJSON(w, status, map[string][]string{"errors": lines(err)})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}
