package effect

import (
	"strings"
	"testing"
)

func TestRequests(t *testing.T) {
	for want, lines := range map[Class][]string{
		None: {
			"GET /api/items?q=delete", "GET /checkout", "GET /settings/delete-account", "GET /static/delete.js", "GET /mail/trash", "OPTIONS /items/7",
			"POST /api/search", "POST /api/items", "POST /graphql query", "POST /graphql getDeleteOptions", "POST /checkout/summary", "POST /rpc orders.list",
			"POST /g/collect?en=purchase", "POST /telemetry/send", "POST /api/logs", "POST /", "POST /blog/how-to-delete-a-file-for-good/comments",
			"PATCH /messages/7/read", "PUT /me/preferences", "PUT /drafts/7", "POST /graphql mutation_markSeen",
		},
		Unclassed: {"PUT /items/7", "PATCH /items/7", "PUT /orders/7/status", "POST /items/7/archive", "POST /graphql mutation_star", "POST /rpc updateList", "POST /items/7 PUT"},
		Submit:    {"POST /expenses/7/approve"},
		Send:      {"POST /drafts/7/send", "POST /api/chat.postMessage", "POST /graphql SendInvoice"},
		Publish:   {"PUT /posts/7/publish"},
		Delete: {
			"DELETE /items/7", "DELETE /analytics/reports/7", "POST /items/7/delete", "POST /items/delete/7", "POST /rpc list.remove", "POST /deleteList",
			"POST /graphql mutation_deleteItem", "POST /items/7 DELETE", "POST /orders/7/cancel", "POST /konto/l%C3%B6schen", "GET /delete.php?id=7", "GET /ajax remove",
		},
		Pay: {"POST /api/checkout", "POST /checkout/step/2", "POST /api/transfer", "POST /graphql mutation_placeOrder"},
	} {
		for _, line := range lines {
			parts := strings.Fields(line)
			if got := OfRequest(Request{Method: parts[0], URL: "https://a.test" + parts[1], Operations: parts[2:]}); got != want {
				t.Errorf("%s is class %d; want %d", line, got, want)
			}
		}
	}
}

func TestAHostsNameExcusesOnlyAnotherSitesRequests(t *testing.T) {
	for _, r := range []Request{{Method: "POST", URL: "https://analytics.a.test/api/send"}, {Method: "PUT", URL: "https://log.a.test/items/7"}} {
		other := OfRequest(r)
		if r.Granted = true; other != None || OfRequest(r) == None {
			t.Errorf("%s is class %d at another site, and %d at the granted one", r, other, OfRequest(r))
		}
	}
}
