//go:build apps && linux

package apps

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bridge/internal/e2e/rig"
)

// Adminer keeps its sessions, history and preferences outside the database, so nothing that data reads is excluded.
const adminerSeed = `USE app;
CREATE TABLE beds (id INT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(40), notes TEXT);
CREATE TABLE crops (id INT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(40), ripe BOOL, bed INT REFERENCES beds (id));
INSERT INTO beds (name, notes) VALUES ('North', 'Shady'), ('South', 'Dry in June');
INSERT INTO crops (name, ripe, bed) VALUES ('Beans', 1, 1), ('Leeks', 0, 1), ('Tomatoes', 0, 2);
CREATE VIEW harvest AS SELECT name FROM crops WHERE ripe;
`

const adminerSchema = `
SELECT 'database' record, s.* FROM information_schema.schemata s WHERE schema_name = 'app';
SELECT CONCAT('table ', table_name) record, table_type, engine, table_collation, table_comment FROM information_schema.tables WHERE table_schema = 'app';
SELECT CONCAT_WS(' ', 'column', table_name, column_name) record, c.* FROM information_schema.columns c WHERE table_schema = 'app';
SELECT CONCAT_WS(' ', 'index', table_name, index_name, column_name) record, non_unique FROM information_schema.statistics WHERE table_schema = 'app';
SELECT CONCAT('foreign key ', constraint_name) record, r.* FROM information_schema.referential_constraints r WHERE constraint_schema = 'app';
SELECT CONCAT('view ', table_name) record, view_definition FROM information_schema.views WHERE table_schema = 'app';
SELECT CONCAT('trigger ', trigger_name) record, action_statement FROM information_schema.triggers WHERE trigger_schema = 'app';
SELECT CONCAT('routine ', name) record, body FROM mysql.proc WHERE db = 'app';
SELECT CONCAT('event ', name) record, body FROM mysql.event WHERE db = 'app';
`

type adminer struct {
	*server
	db mariadb
}

func (a *adminer) start(t *testing.T, s *server) {
	a.server, a.db = s, startMariaDB(t, s)
	a.db.run(t, adminerSeed)
	s.write(t, "site/index.php", fmt.Sprintf("<?php ini_set('mysqli.default_socket', '%s'); require '%s';",
		a.db.socket, installed(t, "debian/usr/share/adminer/adminer.php")))
	s.servePHP(t, "site", "/")
}

func (a *adminer) signIn(t *testing.T, tab *rig.Tab) {
	// Only the first visit starts a session.
	tab.Do(t, chromedp.Navigate(a.origin))
	signInByForm(t, tab, a.origin+"/?username=app", "auth[username]", "app")
}

func (*adminer) pages() []string {
	const db = "/?username=app&db=app"
	return []string{db, db + "&select=crops", db + "&select=beds", db + "&table=crops", db + "&edit=beds", db + "&create=beds", db + "&sql="}
}

// The other apps are started, and changed, by the short walk.
func TestAdminerShowsChanges(t *testing.T) {
	a := &adminer{}
	a.start(t, newServer(t))
	tab := rig.NewSandbox(t).StartBrowser(t, rig.BrowserOptions{Unregistered: true, NoExtension: true}).Open(t, "about:blank")
	before := a.data(t)
	for _, path := range a.pages() {
		a.signIn(t, tab)
		tab.Do(t, chromedp.Navigate(a.origin+path))
		tab.Await(t, `document.querySelector("#tables")?.innerText.includes("crops")`)
	}
	if changes := a.data(t).changesSince(before); changes != nil {
		t.Fatalf("looking at the pages changed the data: %q", changes)
	}
	a.db.run(t, "USE app; UPDATE crops SET name = 'Peas' WHERE id = 1; ALTER TABLE beds DROP notes")
	rig.Contains(t, strings.Join(a.data(t).changesSince(before), "\n"), `added row of table crops: bed="1" id="1" name="Peas"`, "removed column beds notes")
}

func (a *adminer) data(t *testing.T) data {
	found := a.db.data(t, adminerSchema)
	queries := "DO 1;"
	for name, table := range found {
		if table["table_type"] == "BASE TABLE" {
			queries += fmt.Sprintf("SELECT CONCAT('row ', ROW_NUMBER() OVER (), ' of %s') record, t.* FROM app.`%s` t;", name, strings.TrimPrefix(name, "table "))
		}
	}
	// The rows come in no fixed order, so each is named by what it holds.
	for numbered, row := range a.db.data(t, queries) {
		_, table, _ := strings.Cut(numbered, " of ")
		name := "row of " + table + ":" + row.changesSince(nil)
		for found[name] != nil {
			name += " again"
		}
		found[name] = row
	}
	return found
}
