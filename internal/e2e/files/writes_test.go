//go:build !windows

package files

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

var ledger = strings.Repeat("2026-03-04,tea,2.50\n", 15_000)

func TestAFileReadInPartIsNotReplaced(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put(t, "shop/ledger.csv", ledger)
	page, got := d.read(t, "shop/ledger.csv").OK(t), ""
	d.write(t, "shop/ledger.csv", page).Refused(t, "read only part", "offset 5001")
	d.holds(t, "shop/ledger.csv", ledger)

	for goesOn := regexp.MustCompile(`\[The file goes on.*offset (\d+)\.\]$`); goesOn.MatchString(page); {
		offset, _ := strconv.Atoi(goesOn.FindStringSubmatch(page)[1])
		got += goesOn.ReplaceAllString(page, "")
		page = d.agent.Call(t, "machine_read", rig.Args{"path": "shop/ledger.csv", "offset": offset}).OK(t)
	}
	d.write(t, "shop/ledger.csv", got+page+"total\n").OK(t)
	d.holds(t, "shop/ledger.csv", ledger+"total\n")
}

func TestTheOwnersEditIsNotOverwritten(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put(t, "shop/list", "tea\n")
	d.read(t, "shop/list").OK(t)
	d.put(t, "shop/list", "tea\nmilk\n")
	d.write(t, "shop/list", "tea\njam\n").Refused(t, "has changed", "read it again")
	d.holds(t, "shop/list", "tea\nmilk\n")
	d.write(t, "shop/list", d.read(t, "shop/list").OK(t)+"jam\n").OK(t)
	d.holds(t, "shop/list", "tea\nmilk\njam\n")

	d.put(t, "shop/unread", "mine")
	contains(t, d.answer(t, "machine_write", rig.Args{"path": "shop/unread", "content": "new"}, deny).Warning, "has not read")
	d.holds(t, "shop/unread", "mine")
}

func TestTheHTTPRoutesKeepTheirPromises(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	door, ctx := d.OpenDoor(t, "--full-access"), t.Context()
	d.put(t, "shop/unread", "old")
	door.Do(ctx, "/write", rig.Args{"path": "shop/unread", "content": "new"}).Want(t, http.StatusOK, `"bytes":3`)
	d.holds(t, "shop/unread", "new")

	d.put(t, "shop/ledger.csv", "day\n"+ledger)
	write := rig.Args{"path": "shop/ledger.csv", "content": "new"}
	door.Do(ctx, "/read?path=shop/ledger.csv", nil).Want(t, http.StatusOK, `\n2026-03-04,tea,2","truncated":true}`)
	door.Do(ctx, "/write", write).Want(t, http.StatusConflict, "offset 5001")
	door.Do(ctx, "/read?path=shop/ledger.csv&offset=5001", nil).Want(t, http.StatusOK, `"next_offset":10001`)
	door.Do(ctx, "/read?path=shop/ledger.csv&offset=10001&limit=1", nil).Want(t, http.StatusOK, `"next_offset":10002`)
	door.Do(ctx, "/read?path=shop/ledger.csv&offset=10002", nil).Want(t, http.StatusOK, `"truncated":false`)
	door.Do(ctx, "/write", write).Want(t, http.StatusOK, `"bytes":3`)
}
