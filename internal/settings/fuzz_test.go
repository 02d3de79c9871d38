package settings

import (
	"maps"
	"os"
	"reflect"
	"testing"
	"time"
)

// A file that loads can be saved to, and then holds the change and nothing else that is new. Or it is left alone.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{
		"\ufeffTheme = 'Dark' # mine\r\napproval_timeout = \"2 m\"\r\n",
		"public_url = 'https://A.test/x/'\nremote_port = 80\n# sites\n[[site]]\nhost = '*.a.test'\nuse = 'b'\n",
		"[remote_browser]\nurl = 'wss://a.test'\nkey_variable = 'K'\nbody = '''\n[1]'''\n",
		"site = [{host = 'a.test', use = '''\ntheme = 1\n'''}]\n",
		"keep_activity = '30 days'\n", "theme = “dark”\n", "theme = '''\ndark'''\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file := settingsFrom(t, content)
		want, err := file.Load()
		if err != nil {
			if !reflect.DeepEqual(want, Defaults) {
				t.Fatalf("a faulty file gave %+v", want)
			}
			return
		}
		if want.LeaseDuration > Defaults.LeaseDuration || want.ApprovalTimeout > time.Hour {
			t.Fatalf("the file widened access: %+v", want)
		}
		for key, value := range (Values{"theme": "light", "keep_awake": !want.KeepAwake, "approval_timeout": 90 * time.Second}) {
			before, _ := os.ReadFile(file.Path())
			if err := file.Set(key, value); err != nil {
				if now, _ := os.ReadFile(file.Path()); string(now) != string(before) {
					t.Fatalf("Set gave %v, and left %q", err, now)
				}
				continue
			}
			values := maps.Clone(want.Values)
			values[key] = value
			want = newPreferences(values)
			if got, err := file.Load(); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v, %v; want %+v", got, err, want)
			}
		}
	})
}
