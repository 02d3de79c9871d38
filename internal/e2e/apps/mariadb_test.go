//go:build apps && linux

package apps

import (
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

// mariadb is a database server on a socket in an app's folder. It has the database "app", and the account "app".
type mariadb struct {
	server *server
	socket string
}

func startMariaDB(t *testing.T, s *server) mariadb {
	db := mariadb{s, s.path("mariadb.sock")}
	options := []string{"--no-defaults", "--datadir=" + s.path("mariadb"), "--innodb-log-file-size=4M", "--innodb-flush-method=nosync"}
	s.run(t, "mariadb-install-db", append(options, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	rig.Start(t, s.command("/usr/sbin/mariadbd", append(options, "--skip-networking", "--socket="+db.socket)...))
	rig.Eventually(t, "MariaDB to answer", func() bool { return s.command("mariadb", db.arguments("DO 1")...).Run() == nil })
	db.run(t, "CREATE DATABASE app; GRANT ALL ON app.* TO app@localhost IDENTIFIED BY '"+password+"'")
	return db
}

func (db mariadb) arguments(statements string) []string {
	return []string{"--no-defaults", "--socket=" + db.socket, "--user=root", "--batch", "--execute=" + statements}
}

func (db mariadb) run(t *testing.T, statements string) string {
	t.Helper()
	return db.server.run(t, "mariadb", db.arguments(statements)...)
}

// data runs queries whose first column is called "record", and names the row.
func (db mariadb) data(t *testing.T, queries string) data {
	t.Helper()
	found := data{}
	var columns []string
	for line := range strings.Lines(db.run(t, queries)) {
		values := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if values[0] == "record" {
			columns = values
			continue
		}
		found[values[0]] = record{}
		for i := 1; i < len(values); i++ {
			found[values[0]][columns[i]] = values[i]
		}
	}
	return found
}
