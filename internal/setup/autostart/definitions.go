package autostart

import (
	"encoding/xml"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"bridge/internal/store"
)

// Entry is what starts at sign-in.
type Entry struct {
	Home    store.Home
	Program string
	// Tray is set if the program is the tray app, which stays closed once its owner has quit it.
	Tray bool
	// Path is the installer's PATH. At sign-in there is only a bare one, in which agents are not found.
	Path string
}

// SignInFlag tells the tray app that the system has started it, and will do so again if it fails.
const SignInFlag = "at-sign-in"

func (e Entry) arguments() []string {
	if e.Tray {
		return []string{"--" + SignInFlag, "--state-dir", string(e.Home)}
	}
	return []string{"serve", "--state-dir", string(e.Home)}
}

// A comment in each definition names its state folder and its programs' folder after these.
const (
	homeMark     = "bridge-state-folder="
	programsMark = "bridge-programs="
)

// mark is safe in any kind of comment.
func (e Entry) mark() string {
	escape := func(folder string) string { return strings.ReplaceAll(url.PathEscape(folder), "-", "%2D") }
	return homeMark + escape(string(e.Home)) + " " + programsMark + escape(filepath.Dir(e.Program))
}

// marked is empty for a definition that Bridge did not write.
func marked(definition, mark string) string {
	match := regexp.MustCompile(mark + `(\S+)`).FindStringSubmatch(definition)
	if match == nil {
		return ""
	}
	folder, _ := url.PathUnescape(match[1])
	return folder
}

// The tray fails and is retried until the session has a display, which works on desktops that never reach
// graphical-session.target too. KillMode spares the apps that callers have opened.
// The condition keeps the unit quiet once its package has been removed.
const unitForm = `# %s
[Unit]
Description=Bridge: hands on this computer for AI agents, with your consent
After=graphical-session.target
ConditionFileIsExecutable=%s

[Service]
ExecStart=%s
Environment=%s
WorkingDirectory=~
Restart=%s
RestartSec=10
KillMode=process
UMask=0077

[Install]
WantedBy=default.target
`

func systemdUnit(e Entry) string {
	quote := func(word string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`).Replace(word) + `"`
	}
	words := append([]string{e.Program}, e.arguments()...)
	if strings.ContainsAny(e.Program, `"'\$`) {
		// systemd takes these in an argument, but not in the program's own path.
		words = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, words...)
	}
	for i, word := range words {
		words[i] = quote(strings.ReplaceAll(word, "$", "$$"))
	}
	restart := "always"
	if e.Tray {
		restart = "on-failure"
	}
	return fmt.Sprintf(unitForm, e.mark(), strings.ReplaceAll(e.Program, "%", "%%"), strings.Join(words, " "), quote("PATH="+e.Path), restart)
}

const agentForm = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- %s -->
<plist version="1.0">
<dict>
	<key>Label</key><string>` + agentLabel + `</string>
	<key>ProgramArguments</key><array>%s</array>
	<key>EnvironmentVariables</key><dict><key>PATH</key><string>%s</string></dict>
	<key>StandardErrorPath</key><string>%s</string>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key>%s
	<key>ThrottleInterval</key><integer>10</integer>
	<key>ProcessType</key><string>Interactive</string>
	<key>AbandonProcessGroup</key><true/>
	<key>Umask</key><integer>63</integer>
</dict>
</plist>
`

func launchAgent(e Entry) string {
	var words strings.Builder
	for _, word := range append([]string{e.Program}, e.arguments()...) {
		words.WriteString("<string>" + escapeXML(word) + "</string>")
	}
	keepAlive := "<true/>"
	if e.Tray {
		keepAlive = "<dict><key>SuccessfulExit</key><false/></dict>"
	}
	return fmt.Sprintf(agentForm, e.mark(), words.String(), escapeXML(e.Path), escapeXML(path.Join(string(e.Home), "service.log")), keepAlive)
}

const taskForm = `<?xml version="1.0" encoding="UTF-16"?>
<!-- %[1]s -->
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
	<Triggers><LogonTrigger><UserId>%[2]s</UserId></LogonTrigger></Triggers>
	<Principals>
		<Principal id="Owner"><UserId>%[2]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
	</Principals>
	<Settings>
		<MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
		<DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
		<StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
		<ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
		<Priority>5</Priority>
		<RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
	</Settings>
	<Actions Context="Owner"><Exec><Command>%[3]s</Command><Arguments>%[4]s</Arguments></Exec></Actions>
</Task>
`

func scheduledTask(e Entry, user string) string {
	// A Windows path holds no quote, but a final backslash would escape the closing one.
	quote := func(word string) string {
		return `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
	}
	words := e.arguments()
	for i, word := range words {
		words[i] = quote(word)
	}
	return fmt.Sprintf(taskForm, e.mark(), escapeXML(user), escapeXML(quote(e.Program)), escapeXML(strings.Join(words, " ")))
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	return escaped.String()
}
