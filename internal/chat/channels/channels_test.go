package channels_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"bridge/internal/chat"
	"bridge/internal/chat/channels"
	"bridge/internal/chat/chattest"
	"bridge/internal/cli"
	"bridge/internal/owner"
	"bridge/internal/platform"
	"bridge/internal/service"
	"bridge/internal/settings"
	"bridge/internal/setup/doctor"
	"bridge/internal/store"
)

func TestEachDescriptionNamesFieldsThatExist(t *testing.T) {
	for _, channel := range channels.All {
		keys := []string{channel.AddressField, channel.RandomField, channel.OwnerField, channel.OnIfPinned}
		for _, flag := range channel.Flags {
			keys = append(keys, flag.Key)
		}
		for _, key := range keys {
			if _, found := channel.Section().Field(key); !found && key != "" {
				t.Errorf("%s has no field %q", channel.ID, key)
			}
		}
		if key, _ := channel.Section().Field(channel.KeyField); !key.Secret || channel.MaxMessage == 0 || channel.About == "" || channel.IfSilent == "" {
			t.Errorf("%s lacks a secret key, a message limit or its words", channel.ID)
		}
	}
}

func TestNoProgramThatBridgeStartsGetsAChannelsSecret(t *testing.T) {
	t.Setenv("ORDINARY", "made-up-ordinary")
	for _, section := range channels.Sections() {
		for _, field := range section.Fields {
			if field.Secret {
				t.Setenv(section.Variable(field.Key), "made-up-secret")
				t.Setenv(cmp.Or(field.Variable, section.Variable(field.Key)), "made-up-secret")
			}
		}
	}
	if !slices.Contains(platform.ChildEnv(), "ORDINARY=made-up-ordinary") {
		t.Error("an ordinary variable was dropped")
	}
	for _, variable := range platform.ChildEnv() {
		if strings.HasSuffix(variable, "=made-up-secret") {
			t.Errorf("%s is passed on; platform.ChildEnv must know it as a secret", variable)
		}
	}
}

func TestNoOtherPackageNamesAChannel(t *testing.T) {
	for _, dir := range []string{"chat", "chat/manager", "service", "cli", "ui", "setup/doctor", "owner", "settings", "dashboard"} {
		files, _ := filepath.Glob(filepath.Join("..", "..", dir, "*.go"))
		if len(files) == 0 {
			t.Errorf("there is no package %s", dir)
		}
		for _, file := range files {
			source, err := os.ReadFile(file)
			// "bridge context import" reads WhatsApp's exports, which is no part of chat.
			text := strings.ToLower(strings.ReplaceAll(string(source), "WhatsApp export", ""))
			if named := slices.ContainsFunc(channels.IDs(), func(id string) bool { return strings.Contains(text, id) }); err != nil || named && !strings.HasSuffix(file, "_test.go") {
				t.Errorf("%s names a channel, or cannot be read: %v", file, err)
			}
		}
	}
}

// bridge is a service and its command line in this process, with a third channel in the list.
type bridge struct {
	*testing.T
	*chattest.Server
	api    owner.API
	output string
}

func start(t *testing.T) *bridge {
	server, channel := chattest.New()
	listed, stdin, stdout, stderr := channels.All, os.Stdin, os.Stdout, os.Stderr
	channels.All = append(slices.Clone(listed), channel)
	t.Cleanup(func() { channels.All, os.Stdin, os.Stdout, os.Stderr = listed, stdin, stdout, stderr })

	keyring.MockInit()
	dir := t.TempDir()
	home := store.Home(filepath.Join(dir, "state"))
	for name, value := range map[string]string{
		"HOME": dir, "XDG_CONFIG_HOME": dir, "PATH": dir, "DBUS_SESSION_BUS_ADDRESS": "unix:path=" + filepath.Join(dir, "none"),
		store.HomeVariable: string(home), owner.KeyVariable: "owner key", "AGENT_BRIDGE_HARNESS": "mock",
	} {
		t.Setenv(name, value)
	}
	running, err := service.Start(service.Options{Home: home, Host: owner.Serve, OwnerKey: "owner key"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = running.Close() })
	return &bridge{T: t, Server: server, api: running.Terminal(), output: filepath.Join(dir, "output")}
}

// command starts the command line, and returns a channel for its exit code.
func (b *bridge) command(input string, args ...string) <-chan int {
	output, err := os.Create(b.output)
	if err != nil {
		b.Fatal(err)
	}
	read, write, err := os.Pipe()
	if err != nil {
		b.Fatal(err)
	}
	_, _ = write.WriteString(input + "\n")
	b.Cleanup(func() { _, _, _ = output.Close(), read.Close(), write.Close() })
	os.Stdin, os.Stdout, os.Stderr = read, output, output
	code := make(chan int, 1)
	go func() { code <- cli.Main(args) }()
	return code
}

func (b *bridge) printed() string {
	content, _ := os.ReadFile(b.output)
	return string(content)
}

func (b *bridge) ended(code <-chan int, want int, phrases ...string) {
	b.Helper()
	if got := <-code; got != want || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(b.printed(), phrase) }) {
		b.Fatalf("wanted the exit code %d and %q, got %d and:\n%s", want, phrases, got, b.printed())
	}
}

func (b *bridge) await(what string, done func() bool) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("gave up waiting for %s; the chat is %+v, and the command printed:\n%s", what, b.State(), b.printed())
		}
	}
}

func (b *bridge) write(sender, text string) {
	b.Helper()
	if err := b.Write(sender, text); err != nil {
		b.Fatal(err)
	}
}

func (b *bridge) shows(phrase string) bool {
	return slices.ContainsFunc(b.State().Sent, func(message chat.Outgoing) bool { return strings.Contains(message.Text, phrase) })
}

func (b *bridge) setUp() {
	b.Helper()
	exit, code := b.command(chattest.Key, "chat", "setup", "pigeon", "--loft", "south"), regexp.MustCompile(`Send the code (\w+) to the loft`)
	b.await("the code", func() bool { return code.MatchString(b.printed()) })
	b.write("stranger", "a guess")
	b.write("keeper", code.FindStringSubmatch(b.printed())[1])
	b.ended(exit, 0, "Hawks may read them.", "Pigeon is on", "Open a window.")
}

func TestAThirdChannelWorksFromTheListAlone(t *testing.T) {
	b := start(t)
	b.setUp()
	b.write("stranger", "intrude")
	b.write("keeper", "hello")
	b.await("the answer", func() bool { return b.shows("echo: hello") })
	if !b.shows("This is a test") || b.shows("intrude") || b.State().Loft != "south" {
		t.Errorf("the server saw %+v", b.State())
	}
	if findings := doctor.CheckChats(t.Context(), b.api); len(findings) != 1 {
		t.Errorf("the doctor found %+v", findings)
	}
	b.ended(b.command("", "chat", "off", "pigeon"), 0)
	if b.State().Loft != "" {
		t.Error("the channel was not torn down")
	}
	b.ended(b.command("", "chat", "setup", "pigeon"), 1, "no bird wears that ring")
}

func TestAThirdChannelIsInTheHelpAndTheSettings(t *testing.T) {
	b := start(t)
	b.ended(b.command("", "chat", "setup", "--help"), 0, "telegram or whatsapp or pigeon", "Pigeon: where the birds live")
	b.ended(b.command("", "__complete", "chat", "setup", ""), 0, "pigeon")
	b.ended(b.command("", "chat", "status"), 0, "Pigeon is off")
	b.ended(b.command("", "chat", "setup", "telegram", "--loft", "south"), 1, "--loft is not for Telegram")
	b.ended(b.command("", "chat", "setup", "owl"), 1, `no channel "owl"`)
	if !slices.ContainsFunc(channels.Sections(), func(section settings.Section) bool { return section.ID == "pigeon" }) {
		t.Error("the channel has no settings")
	}
}

// Reopening a channel would cancel its run.
func TestOnlySettingsOfTheTransportReopenAChannel(t *testing.T) {
	b := start(t)
	b.setUp()
	b.write("keeper", "/help")
	before := b.State().Listens
	b.ended(b.command("", "chat", "setup", "pigeon", "--send-prompts"), 0, "gets every waiting request")
	if b.write("keeper", "/help"); b.State().Listens != before {
		t.Error("--send-prompts reopened the channel")
	}
	b.ended(b.command("", "chat", "setup", "pigeon", "--loft", "east"), 0)
	if b.write("keeper", "/help"); b.State().Listens == before {
		t.Error("a new setting did not reach the transport")
	}
}
