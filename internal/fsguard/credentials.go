package fsguard

import (
	"bytes"
	"crypto/x509"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bridge/internal/lazy"
	"bridge/internal/textfile"
)

// mostExamined is how much of a file's start is searched for credentials.
const mostExamined = 1 << 20

// These match a folded file name.
var (
	copyMark     = lazy.Regexp(`(\.(bak|backup|bk|old|orig|save|saved|copy|tmp|sw[op]|[\d_-]+)|~)$|( -)? copy( \d+)?| ?\(\d+\)`)
	templateName = lazy.Regexp(`(^|[._-])(example|sample|template|tmpl|dist)($|\.)`)
	secretName   = lazy.Regexp(`^\.env[._-]|\.(env|tfstate|p12|pfx|p8|ppk|jks|keystore|keytab|kdbx|ovpn|kubeconfig|htpasswd)$|\.tfstate\.` +
		`|^id_(rsa|dsa|ecdsa|ed25519)[\w-]*(\.txt)?$|^ssh_host_\w+_key$|^(kubeconfig|htpasswd|wallet\.dat|credentials)$` +
		`|(service[_-]?account|client[_-]secret|adminsdk).*\.json$|(^|[._-])(credentials|secrets|accesskeys)\.(json|ya?ml|toml|ini|csv)$`)
	// Certificates and public keys share these endings with private keys.
	keyName      = lazy.Regexp(`\.(pem|key)$`)
	settingsName = lazy.Regexp(`^\.?[^.]*$|\.(json|ya?ml|toml|ini|cfg|conf|config|cnf|properties|tfvars|txt)$`)
)

const secretWords = `password passwd passphrase secret token apikey api_key api-key secret_key access_key private_key secretkey privatekey key-data "auth`

// These match text.
var (
	publicBlocks = lazy.Regexp(`^([A-Z0-9]+ )*(CERTIFICATE|CERTIFICATE REQUEST|PUBLIC KEY|PUBLIC KEY BLOCK|CRL|PARAMETERS)-----`)
	variableLine = lazy.Regexp(`^(?:export +)?([A-Z][A-Z0-9_]*)=["']?([^"'\s]*)`)
	secretSuffix = lazy.Regexp(`(PASSWORD|PASSWD|PASS|PASSPHRASE|SECRET|TOKEN|(API|SECRET|PRIVATE|ACCESS)_?KEY)$`)
	passwordURL  = lazy.Regexp(`^\w[\w+]*://[^/:@]*:([^/@]+)@`)
	placeholder  = lazy.Regexp(`(?i)^$|^[$<{%/]|^(true|false|[01])$|example|your|change|replace|placeholder|dummy|xxxx|\.\.\.|\*\*\*`)
	assigned     = lazy.Regexp(`^["']?[ \t]*[:=][ \t]*["']?([\w+/.~-]{20,})`)
	hexadecimal  = lazy.Regexp(`^[0-9a-f]{32,}$`)
)

// A signature is how a credential starts, and what must follow. Code that only mentions the start does not match.
type signature struct {
	start string
	rest  func() *regexp.Regexp
}

var signatures = []signature{
	{"PRIVATE KEY", lazy.Regexp(`^(?: BLOCK)?[ -]----(?:\s|\\[rn]|[\w-]+: [^\n\\]*)*([A-Za-z0-9+/]{40})`)},
	{"Private-Lines: ", lazy.Regexp(`^\d+\s+([A-Za-z0-9+/]{40})`)},
	{"AGE-SECRET-KEY-1", lazy.Regexp(`^([A-Z0-9]{58})`)},
	{"ghp_", lazy.Regexp(`^([A-Za-z0-9]{36})`)},
	{"gho_", lazy.Regexp(`^([A-Za-z0-9]{36})`)},
	{"github_pat_", lazy.Regexp(`^(\w{60,})`)},
	{"glpat-", lazy.Regexp(`^([\w-]{20,})`)},
	{"sk_live_", lazy.Regexp(`^([A-Za-z0-9]{24,})`)},
	{"sk-ant-", lazy.Regexp(`^([\w-]{60,})`)},
	{"sk-proj-", lazy.Regexp(`^([\w-]{60,})`)},
	{"xoxb-", lazy.Regexp(`^\d+-\d+-([A-Za-z0-9]{24,})`)},
}

// isCredential reports whether a file holds keys or passwords, by its family of names or by its first bytes.
func isCredential(at Path, start []byte) bool {
	start = start[:min(len(start), mostExamined)]
	// What follows a flaw in the encoding cannot be decoded, but an upload would still carry it.
	text, _, err := textfile.Read(bytes.NewReader(start), mostExamined)
	if err != nil && textfile.EncodingOf(start) == "" {
		text = string(start)
	}
	if hasSignature(text) || isBinaryKey(start) {
		return true
	}
	return slices.ContainsFunc(slices.Compact([]string{at.Named, at.Real}), func(path string) bool {
		name := originalName(filepath.Base(fold(path)))
		switch {
		case templateName().MatchString(name):
			return false
		case secretName().MatchString(name), guardedNames()[name] == holdsCredentials, keyName().MatchString(name) && !isPublic(text):
			return true
		}
		return isSecretEnvironment(text) || settingsName().MatchString(name) && hasSecretSetting(text)
	})
}

// originalName takes off what backups and copies add to a name.
func originalName(name string) string {
	for before := ""; name != before; {
		before, name = name, copyMark().ReplaceAllString(name, "")
	}
	return name
}

// isPublic reports whether text has PEM blocks, and only those of certificates and public keys.
func isPublic(text string) bool {
	blocks := strings.Split(text, "-----BEGIN ")[1:]
	return len(blocks) > 0 && !slices.ContainsFunc(blocks, func(block string) bool { return !publicBlocks().MatchString(block) })
}

func isBinaryKey(content []byte) bool {
	const derSequence = 0x30
	if len(content) == 0 || content[0] != derSequence {
		const keePass, javaKeystore = "\x03\xd9\xa2\x9a", "\xfe\xed\xfe\xed"
		return bytes.HasPrefix(content, []byte(keePass)) || bytes.HasPrefix(content, []byte(javaKeystore))
	}
	_, pkcs8 := x509.ParsePKCS8PrivateKey(content)
	_, pkcs1 := x509.ParsePKCS1PrivateKey(content)
	_, sec1 := x509.ParseECPrivateKey(content)
	return pkcs8 == nil || pkcs1 == nil || sec1 == nil
}

func hasSignature(text string) bool {
	return slices.ContainsFunc(signatures, func(s signature) bool {
		return follows(text, text, s.start, s.rest(), isVaried)
	})
}

// hasSecretSetting finds a generated value under a name such as "client_secret", a Terraform state, a private JSON Web Key or a netrc entry.
func hasSecretSetting(text string) bool {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	searched := string(lower)
	has := func(parts ...string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
	}
	return has(`"terraform_version"`, `"lineage"`) || has(`"kty"`) && follows(text, text, `"d`, assigned(), looksGenerated) ||
		strings.HasPrefix(text, "machine ") && has("login ", "password ") ||
		slices.ContainsFunc(strings.Fields(secretWords), func(word string) bool { return follows(text, searched, word, assigned(), looksGenerated) })
}

// follows reports whether, after some start in searched, text matches rest with a last group that is secret.
func follows(text, searched, start string, rest *regexp.Regexp, secret func(string) bool) bool {
	// Bounding each look keeps the time linear.
	const reach = 300
	for at := 0; ; {
		next := strings.Index(searched[at:], start)
		if next < 0 {
			return false
		}
		at += next + len(start)
		if match := rest.FindStringSubmatch(text[at:min(at+reach, len(text))]); match != nil && secret(match[len(match)-1]) {
			return true
		}
	}
}

// isVaried tells a token from a stand-in for one, such as a row of x.
func isVaried(token string) bool {
	const fewestCharacters = 8
	return len(slices.Compact(slices.Sorted(slices.Values([]byte(token))))) >= fewestCharacters
}

func looksGenerated(value string) bool {
	mixed := strings.ToLower(value) != value && strings.ToUpper(value) != value && strings.ContainsAny(value, "0123456789")
	return (mixed || hexadecimal().MatchString(value)) && !placeholder().MatchString(value)
}

// isSecretEnvironment reports whether text only sets environment variables, and gives one of them a password or token.
func isSecretEnvironment(text string) (found bool) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		variable := variableLine().FindStringSubmatch(line)
		if variable == nil {
			return false
		}
		if address := passwordURL().FindStringSubmatch(variable[2]); address != nil {
			found = found || !placeholder().MatchString(address[1])
		} else if secretSuffix().MatchString(variable[1]) {
			found = found || !placeholder().MatchString(variable[2])
		}
	}
	return found
}
