package httpapi

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"bridge/internal/door/mcp"
)

// handler answers a request whose body has been read.
type handler func(w http.ResponseWriter, r *http.Request, body []byte)

type route struct {
	serve handler
	// public routes need no token.
	public bool
}

// table lists every route, by method and path.
func (s *Server) table() map[string]route {
	tools := mcp.NewHTTP(s.lifetime, s, s.options.Actions, s.options.Version)
	routes := map[string]route{
		"GET /health":       {serve: health, public: true},
		"GET /capabilities": {serve: s.capabilities, public: true},
		"GET /sysinfo":      {serve: s.fromQuery("machine_sysinfo")},
		"GET /ls":           {serve: s.fromQuery("machine_ls", field{name: "path"})},
		"POST /open":        {serve: s.fromBody("machine_open", required("target", "'target' is required"))},
		"GET /read": {serve: s.fromQuery("machine_read",
			required("path", "'path' is required"), field{name: "offset", convert: looseNumber}, field{name: "limit", convert: looseNumber})},
		"POST /run": {serve: s.fromBody("machine_run",
			required("cmd", "'cmd' is required"), field{name: "cwd"}, field{name: "timeout", convert: looseNumber})},
		"POST /write": {serve: s.fromBody("machine_write",
			required("path", "'path' and 'content' are required"), required("content", "'path' and 'content' are required"))},
		// The SDK tells a client that asks for a stream, or to end its session, that there is none.
		"POST /mcp":   {serve: tools.Serve},
		"GET /mcp":    {serve: tools.Serve},
		"DELETE /mcp": {serve: tools.Serve},
	}
	maps.Copy(routes, s.agentRoutes())
	return routes
}

// health and capabilities reveal nothing and leave no record, with which a stranger could fill the disk.
func health(w http.ResponseWriter, _ *http.Request, _ []byte) {
	reply(w, http.StatusOK, map[string]bool{"ok": true})
}

// capabilities lists the actions that exist, under the API's names for them.
// Answering an agent's form is left out, so that no model is invited to approve its own request.
func (s *Server) capabilities(w http.ResponseWriter, _ *http.Request, _ []byte) {
	actions := map[string]string{}
	for _, action := range s.options.Actions {
		switch name := strings.TrimPrefix(action.Name, "machine_"); name {
		case "run", "write", "read", "ls", "open", "sysinfo":
			actions[name] = action.Description
		case "agent_list":
			actions["agents"] = action.Description
		case "agent_start", "agent_status", "agent_cancel":
			actions[name], actions[codexID+strings.TrimPrefix(name, "agent")] = action.Description, action.Description+" For Codex alone."
		}
	}
	reply(w, http.StatusOK, struct {
		Bridge   string            `json:"bridge"`
		Actions  map[string]string `json:"actions"`
		Features map[string]bool   `json:"features"`
	}{"shapes-bridge", actions, map[string]bool{"interactive_codex": actions["codex_start"] != ""}})
}

// field is one argument that a route passes on to its action. A request's other fields are ignored.
type field struct {
	name string
	// missing is the error for a request without the field. It is empty if the field is optional.
	missing string
	// convert, if set, makes the value fit the action's schema. Nil leaves the field out.
	convert func(json.RawMessage) json.RawMessage
}

func required(name, missing string) field { return field{name: name, missing: missing} }

// looseNumber takes a number, bare or in a string, and drops anything else.
func looseNumber(value json.RawMessage) json.RawMessage {
	number, err := strconv.ParseFloat(strings.Trim(string(value), `" `), 64)
	if err != nil {
		return nil
	}
	value, _ = json.Marshal(number)
	return value
}

func (s *Server) fromQuery(action string, fields ...field) handler {
	return func(w http.ResponseWriter, r *http.Request, _ []byte) {
		// A semicolon is an ordinary character of a file's name.
		query, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
		if err != nil {
			fail(w, http.StatusBadRequest, "bad url")
			return
		}
		given := map[string]json.RawMessage{}
		for name, values := range query {
			given[name], _ = json.Marshal(values[0])
		}
		s.forward(w, r, action, fields, given)
	}
}

func (s *Server) fromBody(action string, fields ...field) handler {
	return func(w http.ResponseWriter, r *http.Request, body []byte) {
		var given map[string]json.RawMessage
		if len(bytes.TrimSpace(body)) > 0 && json.Unmarshal(body, &given) != nil {
			// Clients of this API expect 500 here.
			fail(w, http.StatusInternalServerError, "invalid JSON body")
			return
		}
		s.forward(w, r, action, fields, given)
	}
}

func (s *Server) forward(w http.ResponseWriter, r *http.Request, action string, fields []field, given map[string]json.RawMessage) {
	input := map[string]json.RawMessage{}
	for _, field := range fields {
		value := given[field.name]
		if field.convert != nil {
			value = field.convert(value)
		}
		if value != nil && string(value) != "null" {
			input[field.name] = value
		} else if field.missing != "" {
			fail(w, http.StatusBadRequest, field.missing)
			return
		}
	}
	encoded, _ := json.Marshal(input)
	s.answer(w, r, action, encoded)
}
