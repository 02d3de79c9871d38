package store

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

func steps(scripts ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, script := range scripts {
		files["migrations/"+string(rune('1'+i))+".sql"] = &fstest.MapFile{Data: []byte(script)}
	}
	return files
}

func TestMigrationsKeepDataOrChangeNothing(t *testing.T) {
	const (
		first  = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept');"
		second = "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 5;"
	)
	home := Home(t.TempDir() + "/a folder #1?")
	for _, c := range []struct {
		steps   fstest.MapFS
		refusal string
	}{
		{steps(first), ""},
		{steps(first, second, "DELETE FROM notes; NONSENSE;"), "unchanged"},
		{steps(first, second), ""},
		{steps(first), "newer Bridge"},
		{steps(first, second), ""},
	} {
		db, err := open(home, c.steps)
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Fatalf("got %v; want %q", err, c.refusal)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		var text string
		var version int
		if err := db.QueryRow("SELECT group_concat(text), user_version FROM notes, pragma_user_version").Scan(&text, &version); err != nil || text != "kept" || version != len(c.steps) {
			t.Fatalf("version %d holds %q (%v)", version, text, err)
		}
		_ = db.Close()
	}
	for _, path := range []string{string(home), home.Path("bridge.db")} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
}

func TestADamagedDatabaseIsNamedAndLeftAlone(t *testing.T) {
	home := Home(t.TempDir())
	damaged := strings.Repeat("not a database ", 100)
	if err := os.WriteFile(home.Path("bridge.db"), []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(home)
	if content, _ := os.ReadFile(home.Path("bridge.db")); err == nil || !strings.Contains(err.Error(), "move that file") || string(content) != damaged {
		t.Fatalf("Open gave %v", err)
	}
}
