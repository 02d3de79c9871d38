package fsguard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bridge/internal/lazy"
	"bridge/internal/platform"
	"bridge/internal/store"
)

// Reason is a warning for the owner about a guarded path.
type Reason string

const (
	holdsCredentials Reason = "This place holds keys, passwords or sign-ins."
	holdsSettings    Reason = "This is among your programs' settings, which can hold keys or passwords."
	runsLater        Reason = "What is in this place can run later, without asking you."
	steersAgents     Reason = "This place holds settings or instructions for coding agents and editors, which can run commands."
	belongsToBridge  Reason = "This is part of Bridge, or tells a browser which programs to start."
	isCommand        Reason = "This folder is on your PATH, so a file in it can run later as a command."
)

// guardedNames are matched anywhere in a folded path, and guard all that lies below them.
// Each is one name or a folder and a name; a plus stands for a space.
var guardedNames = sync.OnceValue(func() map[string]Reason {
	names := map[string]Reason{}
	for why, list := range map[Reason]string{
		holdsCredentials: `.ssh .gnupg .aws .azure .kube .docker .oci .gsutil .boto .s3cfg .terraform.d .terraformrc .vault-token
			.netrc _netrc .npmrc .yarnrc .yarnrc.yml .pypirc .pgpass .my.cnf .git-credentials .password-store .pki .cloudflared
			.env .bash_history .zsh_history .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml
			id_rsa id_dsa id_ecdsa id_ed25519 authorized_keys etc/shadow etc/ssh
			.config/gcloud .config/gh .config/glab-cli .config/rclone .config/op .config/doctl .config/sops .config/containers
			roaming/gcloud roaming/github+cli share/keyrings share/kwalletd library/keychains library/cookies library/safari
			microsoft/credentials microsoft/protect microsoft/vault containers/com.apple.safari
			.mozilla .thunderbird .config/mozilla mozilla/firefox application+support/firefox key4.db logins.json cookies.sqlite
			.config/google-chrome .config/chromium .config/microsoft-edge .config/vivaldi bravesoftware google/chrome microsoft/edge
			application+support/chromium application+support/microsoft+edge application+support/vivaldi user+data local+state`,
		runsLater: `.profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bash_completion .bashrc.d .inputrc
			.zshrc .zshenv .zprofile .zlogin .zlogout .oh-my-zsh .kshrc .cshrc .tcshrc .login .config/fish .config/nushell .config/zsh
			.config/powershell documents/powershell windowspowershell .envrc .config/direnv mise.toml .mise.toml .pam_environment
			.xinitrc .xprofile .xsession .xsessionrc .vimrc .exrc .vim .config/nvim .emacs .emacs.d .tmux.conf .gdbinit
			.git .gitconfig .config/git .githooks .husky .hg .hgrc .pre-commit-config.yaml .pre-commit-config.yml .lefthook .lefthook-local .github/workflows
			.github/actions .gitlab-ci.yml .circleci .pnpmfile.cjs mise.local.toml
			.cargo/config .cargo/config.toml sitecustomize.py usercustomize.py
			.config/autostart xdg/autostart .config/systemd share/systemd etc/systemd environment.d plasma-workspace
			share/applications share/dbus-1 mimeapps.list launchagents launchdaemons programs/startup
			etc/profile etc/profile.d etc/bash.bashrc etc/crontab etc/cron.d spool/cron`,
		steersAgents: `.claude .claude.json .mcp.json .codex .agents .cursor .opencode opencode.json opencode.jsonc .config/opencode
			.commandcode .pi .gemini .continue .windsurf .codeium .aider.conf.yml claude_desktop_config.json
			.vscode .idea .zed .devcontainer code/user cursor/user`,
		belongsToBridge: `nativemessaginghosts native-messaging-hosts
			bridge.exe bridge-tray bridge-tray.exe bridge-browser-host bridge-browser-host.exe bridge.app`,
	} {
		for name := range strings.FieldsSeq(list) {
			names[filepath.FromSlash(strings.ReplaceAll(name, "+", " "))] = why
		}
	}
	return names
})

// Every agent reads these, so only a change to them needs care.
var instructionFiles = strings.Fields("agents.md agents.override.md claude.md claude.local.md gemini.md copilot-instructions.md .cursorrules .windsurfrules .clinerules")

// RunLater lists the files that run later or steer agents, for an agent that judges its own edits.
// Each is a pattern in lower case, as in .gitignore, for a name at any depth.
func RunLater() []string {
	patterns := slices.Concat(instructionFiles, []string{"lefthook*.*", ".lefthook*.*", "*.pth", "*.code-workspace"})
	for name, why := range guardedNames() {
		if why == runsLater || why == steersAgents {
			patterns = append(patterns, filepath.ToSlash(name))
		}
	}
	slices.Sort(patterns)
	return patterns
}

var hookSettings = lazy.Regexp(`^\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)$`)

func reasonByName(folded string, access Access) Reason {
	names := guardedNames()
	parent, start := 0, 0
	for name := range strings.SplitSeq(folded, separator) {
		end := start + len(name)
		for _, why := range []Reason{names[name], names[folded[parent:end]], reasonByShape(name, access)} {
			if why != "" {
				return why
			}
		}
		parent, start = start, end+1
	}
	return ""
}

func reasonByShape(name string, access Access) Reason {
	if access == Write && slices.Contains(instructionFiles, name) {
		return steersAgents
	}
	switch filepath.Ext(name) {
	case ".example", ".sample", ".template":
		return ""
	case ".git", ".pth":
		return runsLater
	case ".code-workspace":
		return steersAgents
	}
	if strings.HasPrefix(name, ".env.") && !templateName().MatchString(name) {
		return holdsCredentials
	}
	if hookSettings().MatchString(name) {
		return runsLater
	}
	return ""
}

// configuredPlaces are the guarded places that depend on how this computer is set up.
func configuredPlaces() (places []guardedPlace) {
	add := func(why Reason, paths ...string) {
		for _, path := range paths {
			if filepath.IsAbs(path) {
				places = append(places, guardedPlace{fold(Resolve(filepath.Clean(path))), why})
			}
		}
	}
	for why, variables := range map[Reason]string{
		holdsCredentials: "GNUPGHOME KUBECONFIG DOCKER_CONFIG CLOUDSDK_CONFIG AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS",
		runsLater:        "BASH_ENV ENV GIT_CONFIG_GLOBAL PYTHONSTARTUP",
		steersAgents:     "CODEX_HOME CLAUDE_CONFIG_DIR OPENCODE_CONFIG",
	} {
		for variable := range strings.FieldsSeq(variables) {
			add(why, filepath.SplitList(os.Getenv(variable))...)
		}
	}
	if moved := os.Getenv("XDG_CONFIG_HOME"); moved != "" {
		for name, why := range guardedNames() {
			if rest, found := strings.CutPrefix(name, ".config"+separator); found {
				add(why, filepath.Join(moved, rest))
			}
		}
	}
	// The default state folder may be another Bridge's.
	other, _ := store.DefaultHome()
	self, _ := os.Executable()
	add(belongsToBridge, string(other), self, filepath.Join(filepath.Dir(Resolve(self)), platform.CommandLine))
	add(isCommand, filepath.SplitList(os.Getenv("PATH"))...)
	return places
}
