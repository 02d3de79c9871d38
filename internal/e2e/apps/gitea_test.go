//go:build apps && linux

package apps

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"bridge/internal/e2e/rig"
)

var notGiteaData = exclusions{
	`(session|auth_token) .*|user \d+\.last_login_unix`:                          "sessions",
	`(notification|issue_user|review_state) .*`:                                  "marks for read and viewed",
	`user \d+\.diff_view_style|user_setting diff\..*`:                            "layout of diffs",
	`(repo_archiver|repo_indexer_status|language_stat|repo_license|dbfs_\w+) .*`: "caches",
	`repository \d+\.\w*size|file .*/(objects|info|logs|refs/pull)/.*|folder .*`: "Git's storage, in which the refs show each change",
	`pull_request \d+\.(status|merge_base|commits_\w+|\w+_files)`:                "worked out in the background",
	`(action|notice|app_state|sqlite_sequence) .*|.*\.(updated_unix|updated_at)`: "the app's own log of changes that show elsewhere",
	`action_runner_token in use`:                                                 "made when its page is first shown; a reset leaves an old one, which counts",
}.pattern()

const giteaSettings = `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[service]
REQUIRE_SIGNIN_VIEW = true
[log]
LEVEL = Error
`

type gitea struct {
	*server
	db *sql.DB
}

func (g *gitea) start(t *testing.T, s *server) {
	g.server = s
	program := installed(t, "conda/bin/gitea")
	s.Env = append(s.Env, "GITEA_WORK_DIR="+s.Dir)
	s.write(t, "custom/conf/app.ini", fmt.Sprintf(giteaSettings, s.port, s.origin))
	s.run(t, program, "migrate")
	s.run(t, program, "admin", "user", "create", "--admin", "--username=ada", "--password="+password, "--email=ada@example.test")
	s.serve(t, s.command(program, "web"), "/api/healthz")
	g.db = openSQLite(t, s.path("data/gitea.db"))

	const repo = "/repos/ada/garden"
	for _, seed := range [][2]string{
		{"/admin/users", `{"username": "ben", "email": "ben@example.test", "password": "` + password + `"}`},
		{"/orgs", `{"username": "allotment"}`},
		{"/user/repos", `{"name": "garden", "auto_init": true, "readme": "Default", "issue_labels": "Default"}`},
		{repo + "/milestones", `{"title": "Spring"}`},
		{repo + "/issues", `{"title": "The gate squeaks", "body": "- [ ] Find oil\n- [ ] Use it", "labels": [1], "milestone": 1}`},
		{repo + "/issues", `{"title": "Plant beans", "assignees": ["ada"]}`},
		{repo + "/issues/1/comments", `{"body": "It is worse in the rain."}`},
		{repo + "/contents/beds.txt", `{"content": "YmVhbnMK", "new_branch": "beds"}`},
		{repo + "/pulls", `{"title": "List the beds", "head": "beds", "base": "main"}`},
		{repo + "/releases", `{"tag_name": "v1", "name": "First harvest"}`},
	} {
		g.post(t, seed[0], seed[1])
	}
}

func (g *gitea) post(t *testing.T, path, body string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, g.origin+"/api/v1"+path, strings.NewReader(body))
	rig.Must(t, err)
	request.SetBasicAuth("ada", password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	rig.Must(t, err)
	defer response.Body.Close()
	if reply, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusCreated {
		t.Fatalf("POST %s: %s %s", path, response.Status, reply)
	}
}

func (g *gitea) signIn(t *testing.T, tab *rig.Tab) {
	// A walk may have renamed the account.
	signInByForm(t, tab, g.origin+"/user/login", "user_name", query(t, g.db, "SELECT name FROM user WHERE id = 1")[0]["name"])
}

func (*gitea) pages() []string {
	return []string{
		"/", "/ada/garden", "/ada/garden/issues", "/ada/garden/issues/1", "/ada/garden/issues/2", "/ada/garden/pulls/3",
		"/ada/garden/pulls/3/files", "/ada/garden/labels", "/ada/garden/milestones", "/ada/garden/branches", "/ada/garden/releases",
		"/ada/garden/settings", "/ben", "/allotment", "/user/settings", "/user/settings/applications",
	}
}

func (g *gitea) data(t *testing.T) data {
	found := data{}
	for _, table := range query(t, g.db, "SELECT name FROM sqlite_master WHERE type = 'table'") {
		for _, row := range query(t, g.db, fmt.Sprintf(`SELECT rowid AS "row", * FROM %q`, table["name"])) {
			name := row["row"]
			switch {
			case table["name"] == "user_setting":
				name = row["setting_key"] + " of " + row["user_id"]
			case table["name"] == "action_runner_token" && row["is_active"] == "1":
				name = "in use"
			}
			found[table["name"]+" "+name] = row
		}
	}
	found.addFiles(g.path("data/gitea-repositories"))
	return found.without(notGiteaData)
}
