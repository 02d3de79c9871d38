//go:build unix

package fsguard

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bridge/internal/textfile"
)

// newProject makes a home folder with an empty project in it.
func newProject(t *testing.T) string {
	t.Helper()
	user := Resolve(t.TempDir())
	t.Setenv("HOME", user)
	put(t, filepath.Join(user, "shop", "README"), "")
	return filepath.Join(user, "shop")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, content string) Path {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return Path{path, path}
}

// newKey returns a private key in DER and in PEM, and its public key in PEM.
func newKey(t *testing.T) (der, private, public string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	open, err := x509.MarshalPKIXPublicKey(key.Public())
	must(t, err)
	armor := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return string(secret), armor("PRIVATE KEY", secret), armor("PUBLIC KEY", open)
}

const generated = "q7RbX2mZp9LcW4vNt8KdY3hFs6JgA1eU5oTi"

func TestCredentialsAreKnownByTheirFamilyOfNames(t *testing.T) {
	project, guard := newProject(t), New()
	for name := range strings.SplitSeq("server.key|Server.KEY.old|server copy.key|server (1).key|site.pem|id_rsa.bak|id_ed25519_work|id_ecdsa~|id_rsa.2026-01-02|"+
		"service-account.json|shop-serviceAccount-key.json|client_secret_12.json|credentials|credentials.json|secrets.yaml|ana_accessKeys.csv|"+
		"prod.env|prod.env.bak|.env-prod|.env.production|terraform.tfstate|terraform.tfstate.backup|release.jks|AuthKey_1.p8|home.ppk|.netrc.orig|.htpasswd", "|") {
		at := put(t, filepath.Join(project, name), "anything")
		if guard.Covers(project, at, Read) || guard.Covers(project, at, Write) || guard.Reason(at, Read) != holdsCredentials {
			t.Errorf("%s is not taken for a credential", name)
		}
	}
}

func TestCredentialsAreKnownByTheirContent(t *testing.T) {
	project, guard := newProject(t), New()
	der, private, public := newKey(t)
	quoted, _ := json.Marshal(private)
	wide, _ := textfile.EncodingOf([]byte("\xff\xfe")).Encode("DB_PASSWORD=hunter2\r\n")
	for name, content := range map[string]string{
		"deploy":       private,
		"bundle.crt":   public + strings.ReplaceAll(private, "\n", "\r\n"),
		"locked.md":    strings.Replace(private, "-----\n", "-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n", 1),
		"latin.txt":    "caf\xe9\n" + private,
		"late.log":     strings.Repeat("a line\n", 50_000) + private,
		"blob.der":     der,
		"shop-41.json": `{"type": "service_account", "private_key": ` + string(quoted) + `}`,
		"state.json":   `{"version": 4, "terraform_version": "1.9.0", "lineage": "1"}`,
		"oauth.json":   `{"refresh_token": "` + generated + `"}`,
		"signing.json": `{"kty": "EC", "d": "` + generated + `"}`,
		"cluster.yaml": "users:\n- user:\n    client-key-data: " + base64.StdEncoding.EncodeToString([]byte(private)),
		"aws.ini":      "[default]\naws_secret_access_key = " + generated,
		"vars.sh":      "# Production\nexport DB_PASSWORD='hunter2'\n",
		"database":     "URL=postgres://shop:hunter2@db/shop\n",
		"windows.txt":  string(wide),
		"logins":       "machine shop.test login ana password hunter2",
		"notes.md":     "Use ghp" + "_" + generated,
		".env.example": "TOKEN=ghp" + "_" + generated,
	} {
		at := put(t, filepath.Join(project, name), content)
		_, unsent := ReadToSend(project, name, 1<<20)
		if guard.Covers(project, at, Read) || guard.Covers(project, at, Write) || guard.AgentMayEdit(project, name) ||
			guard.ReasonToKeep(at, []byte(content)) != holdsCredentials || unsent == nil {
			t.Errorf("%s is not taken for a credential everywhere", name)
		}
	}
}

func TestOrdinaryFilesStayCovered(t *testing.T) {
	project, guard := newProject(t), New()
	_, _, public := newKey(t)
	for name, content := range map[string]string{
		"cert.pem":             strings.ReplaceAll(public, "PUBLIC KEY", "CERTIFICATE"),
		"public.key":           public,
		"id_rsa.pub":           "ssh-rsa " + generated + " ana@laptop",
		".env.example":         "DB_PASSWORD=secret\nTOKEN=ghp" + "_" + strings.Repeat("x", 36),
		".env.example.local":   "DB_PASSWORD=secret\n",
		"sample.env":           "DB_PASSWORD=secret\n",
		"versions":             "NODE=22\nAPI_TOKEN=\nDB_PASSWORD=${FROM_VAULT}\n",
		"pem.go":               `const header = "-----BEGIN PRIVATE KEY-----"` + "\nvar password = read()",
		"id_rsa_test.go":       "package keys",
		"credentials.go":       "package auth",
		"credentials/doc.go":   "package credentials",
		"env.ts":               "export const token = process.env.TOKEN",
		"service-account.yaml": "kind: ServiceAccount\nexistingSecret: postgres-credentials-v2\n",
		"compose.yml":          "environment:\n  POSTGRES_PASSWORD: postgres\n",
		"package-lock.json":    `{"registry-auth-token": "^4.2.1", "integrity": "sha512-` + generated + `"}`,
		"en.json":              `{"password": "Password", "token": "Your token has expired"}`,
		"main.tf":              `variable "password" {}`,
	} {
		at := put(t, filepath.Join(project, name), content)
		if !guard.Covers(project, at, Read) || !guard.Covers(project, at, Write) || guard.ReasonToKeep(at, []byte(content)) != "" {
			t.Errorf("%s is guarded: %s", name, guard.Reason(at, Write))
		}
	}
	if folder := filepath.Join(project, "credentials"); !guard.Covers(project, Path{folder, folder}, Read) {
		t.Error("a folder of source files is guarded by its name")
	}
}

func TestAnAgentAsksBeforeItChangesWhatRunsLater(t *testing.T) {
	project := newProject(t)
	t.Setenv("PATH", filepath.Join(project, "tools"))
	workspace := filepath.Join(filepath.Dir(project), ".claude", "worktrees", "one")
	put(t, filepath.Join(workspace, "README"), "")
	guard := New()
	for _, folder := range []string{project, workspace} {
		for path, want := range map[string]bool{
			"main.go": true, "docs/new.md": true, "Makefile": true, ".gitignore": true,
			"CLAUDE.md": false, "docs/agents.md": false, "lefthook.yml": false, "Lefthook-local.yaml": false, "mise.toml": false,
			"sitecustomize.py": false, "server.key": false, "prod.env": false,
		} {
			if got := guard.AgentMayEdit(folder, path); got != want {
				t.Errorf("in %s, %s may be edited: %t", folder, path, got)
			}
		}
	}
	if guard.AgentMayEdit(project, "tools/git") {
		t.Error("a command on the PATH may be edited")
	}
}

func TestOnlyVisibleFilesOfTheWorkspaceAreSent(t *testing.T) {
	project := newProject(t)
	put(t, filepath.Join(project, "out", "report.txt"), "report")
	put(t, filepath.Join(project, ".notes"), "")
	put(t, filepath.Join(project, "..", "outside"), "")
	must(t, os.Symlink(".notes", filepath.Join(project, "link")))
	for path, want := range map[string]string{
		"out/report.txt": "report", "~/shop/out/report.txt": "report", ".notes": "hidden", "link": "hidden", "out": "not a regular file",
		"../outside": "no such file", "../missing": "no such file", "missing": "no such file",
	} {
		content, err := ReadToSend(project, path, 100)
		if err != nil {
			content = []byte(err.Error())
		}
		if !strings.Contains(string(content), want) {
			t.Errorf("%s gave %q", path, content)
		}
	}
}

func TestRepetitiveContentIsExaminedQuickly(t *testing.T) {
	for _, unit := range []string{"PRIVATE KEY-----a: ", "token=", "sk-ant-", "A=b\n"} {
		start := time.Now()
		isCredential(Path{"/a.json", "/a.json"}, []byte(strings.Repeat(unit, mostExamined/len(unit)/10)))
		if took := time.Since(start); took > 5*time.Second {
			t.Errorf("%q took %s", unit, took)
		}
	}
}
