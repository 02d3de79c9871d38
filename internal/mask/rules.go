package mask

import (
	"strings"

	"bridge/internal/lazy"
)

const (
	secretNames = "token|secret|passwd|password|passphrase|credential|credentials|cookie|signature|" +
		"apikey|accesskey|privatekey|ownerkey|clientkey|-key|_key|-pass|_pass|-pwd|_pwd|" +
		"mnemonic|seed_phrase|seed-phrase|recovery_phrase|recovery-phrase|password_hash|password-hash|password_digest"
	// hashSchemes start a stored password: Unix crypt and the formats after it, and those of Django, Werkzeug, PostgreSQL and LDAP.
	hashSchemes = "$1$|$2a$|$2b$|$2y$|$5$|$6$|$7$|$y$|$p$|$h$|$s$|$apr1$|$argon2|$scrypt$|$pbkdf2|" +
		"pbkdf2_sha1$|pbkdf2_sha256$|pbkdf2:sha|scrypt:|scram-sha-256$|{sha}|{ssha}|{ssha256}|{ssha512}"
	issuers = "sk-|sk_|rk-|rk_|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xoxa-|xoxb-|xoxc-|xoxe-|xoxp-|xoxr-|xoxs-|xapp-|npm_|hf_|pypi-|aiza|" +
		"whsec_|gsk_|dop_v1_|shpat_|lin_api_|sbp_|gocspx-|xai-|pplx-|xkeysib-|age-secret-key-"
	// The quote in `grep "token=" file; echo "done"` opens no value, which shows in the blanks and operators after it.
	doubleQuoted = `"((?:\\.|[;|&]*[^"\s;|&])(?:\\.|[^"])*|\s[^";|&\n]*)"|\\"([^"]+)\\"`
	singleQuoted = `'([;|&]*[^'\s;|&][^']*|\s[^';|&\n]*)'`
	value        = `(?:` + doubleQuoted + `|` + singleQuoted + `|([^\s"'&;|<>]+))`
	// inCommand is a character of one command, which a backslash continues on the next line.
	inCommand = `(?:\\\r?\n|[^;|\n])`
	// restOfCommand ends a search that found nothing.
	restOfCommand = `|` + inCommand + `*`
)

// commandRules hold everywhere. spared tells a secret from what only stands for one.
func commandRules(spared func(string) bool) []rule {
	return []rule{
		{cues: "-----begin ", rest: `[A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:[\w\s+/=:,.\\]|-\w)+)`},
		{cues: "authorization", word: true, rest: `(?i)["']?\s*[:=]\s*["']?(?:(?:bearer|basic|token)\s+)?([^\s"';|&]+)`, harmless: spared},
		{cues: "bearer", word: true, rest: `\s+([^\s"';|&]+)`, harmless: spared},
		{cues: "cookie:", rest: `[ \t]*(?:((?:[^\s"';]+=[^\s"';]*(?:; ?)?)+)|[^\s"';]*)`, harmless: spared},
		{cues: secretNames + "|?key|&key|?sig|&sig|?code|&code", rest: `\\?["']?[ \t]*[=:][ \t]*` + value, harmless: spared},
		{cues: "--| -", rest: `(?i)[\w-]*(?:` + secretNames + `)[ \t]+(?:` + doubleQuoted + `|` + singleQuoted + `|([^\s"'&;|<>-][^\s"'&;|<>]*))|[\w-]*`, harmless: spared},
		{cues: "://", rest: `[^\s/:@]*:([^\s/]+)@`, harmless: spared},
		{cues: "curl", word: true, rest: inCommand + `*?\s(?:-[fikLsSv]*u ?|--(?:proxy-)?user[ =])["']?[^\s:"']*:([^\s"';|&]+)` + restOfCommand, harmless: spared},
		{cues: "sshpass -p", word: true, rest: ` ?` + value, harmless: spared},
		{cues: "mysql|mariadb", word: true, rest: inCommand + `*? -p` + value + restOfCommand, harmless: spared},
		{cues: "docker login", word: true, rest: inCommand + `*? -p ?` + value + restOfCommand, harmless: spared},
		{cues: issuers, word: true, whole: true, rest: `([\w-]{16,})`},
		{cues: hashSchemes, whole: true, rest: `((?:[\d:]*\$)?(?:[\w./+$=]|,[a-z]=){19,}[\w./+=])`, harmless: isPath},
		{cues: "akia|asia", word: true, whole: true, rest: `([A-Z0-9]{16})`},
		{cues: "eyj", word: true, whole: true, rest: `([\w-]+\.[\w-]+\.[\w-]+)|[\w-]*`},
		{cues: "ya29.|hvs.", word: true, whole: true, rest: `([\w.-]{20,})`},
		{cues: "hooks.slack.com/services/|/api/webhooks/", rest: `([\w/-]{20,})`},
	}
}

var pathPart = lazy.Regexp(`\$[A-Z]{3,}/|/[a-z]{5,}/`)

// isPath spares what only starts like a hash, as $1$HOME/projects/shop does.
func isPath(found string) bool { return pathPart().MatchString(found) }

// isExpansion spares a variable, which is no secret, and a substitution, which is a command that must stay in sight.
func isExpansion(found string) bool {
	return strings.HasPrefix(found, "$") || strings.Contains(found, "$(") || strings.Contains(found, "`")
}

const (
	passwordNames = "password|passwort|passwd|passcode|passord|pwd|kennwort|mot de passe|contraseña|contrasena|senha|palavra-passe|wachtwoord|hasło|" +
		"lösenord|adgangskode|salasana|şifre|parola|heslo|jelszó|kata sandi|mật khẩu|пароль|密码|密碼|パスワード|暗証番号|비밀번호|كلمة المرور|كلمة السر|पासवर्ड|סיסמה"
	keyNames  = "token|secret|authorization|sessionid|apikey|api key|api_key|api-key|access key|access_key|secret key|secret_key|private key|license key|licence key"
	codeNames = "verification code|security code|authentication code|login code|sign-in code|access code|reset code|sms code|2fa code|one-time code|one-time password|" +
		"door code|gate code|alarm code|your code|otp|bestätigungscode|sicherheitscode|verifizierungscode|verificatiecode|code de vérification|" +
		"code de sécurité|código de verificación|código de seguridad|código de verificação|código de segurança|codice di verifica|код подтверждения|验证码|驗證碼|認証コード|確認コード|인증번호"
	phraseNames = "recovery phrase|seed phrase|seed words|secret phrase|backup phrase|backup words|recovery words|recovery seed|wallet seed|mnemonic|" +
		"12 words|24 words|12-word|24-word|twelve words"
	answerNames   = "security answer|security_answer|secret answer|secret_answer|mother's maiden name|mother’s maiden name|memorable word"
	identityNames = "ssn|itin|social security|social insurance|national insurance|national id|passport|driver's license|driver’s license|drivers license|" +
		"driver's licence|driving licence|aadhaar|cpf|dni|sozialversicherungsnummer|ausweisnummer|personalausweisnummer|passnummer|reisepassnummer|steuer-id"

	// assigned allows for Markdown, and for JSON inside a JSON string.
	assigned = "[\\\\\"'`*\\]]{0,3}[ \t]*(?::=|=>|[:=：])(?:\\*{1,2}|_{1,2} )?[ \t]*"
	// stated joins a name to its value in a sentence, a table, or on the next line.
	stated = `(?:\**(?: (?:for|to|of|on|für|pour|para|de|del|do|da)(?: [^\s.?!]+){1,4}?)?(?: (?i:is|was|ist|lautet|est|es|é|è)(?: now)?:? |是|为|は)|[*:]*[ \t]*(?:\r?\n\s{0,4}|[|–—-] )|[ \t]+)\**`
	quoted = `\\"([^"\n]+)\\"|"((?:\\.|[^"\n])+)"|'([^'\n]+)'|“([^“”\n]+)”|` + "`([^`\n]+)`"
	code   = `((?:[A-Z]-)?(?:\p{Nd}{3}[ -]\p{Nd}{3}|\p{Nd}{4,8})|[A-Z\d]{3,4}-[A-Z\d]{3,4})(?:[^\w-]|$)`
	// answer is a few words, up to the end of their sentence.
	answer = `(?:` + quoted + `|([^\s.,;]+(?: [^\s.,;]+){0,3})(?:[.,;\r\n]|$))`
	// bare ends before a sentence's punctuation.
	bare = `(<[\w -]{1,40}>|[^\s=](?:\S*[^\s.,;])?)`
)

// proseRules know how people, and not programs, set a secret down.
func proseRules() []rule {
	return []rule{
		{cues: passwordNames + "|" + keyNames, rest: assigned + `(?:` + quoted + `|(?i:(?:bearer|basic|token) +)?` + bare + `)`, harmless: isPlaceholder},
		{cues: "pw", word: true, rest: assigned + `(?:` + quoted + `|` + bare + `)`, harmless: isPlaceholder},
		{cues: "passphrase|seed phrase|recovery phrase", rest: `(?:` + assigned + `| is )([^\n]+)`, harmless: isPlaceholder},
		{cues: phraseNames, search: findPhrases},
		{cues: "password hash|hashed password|salt", word: true, rest: `(?:` + assigned + `| is )["'\x60]?([\w+/=.$*-]*[\w=])`, harmless: func(found string) bool { return isGuessable(found, 8) }},
		{cues: answerNames, rest: `(?:` + assigned + `| is:? )` + answer, harmless: isPlaceholder},
		{cues: "security question|secret question", rest: `[^\n]{0,120}?\s+\**(?:Answer|A)` + assigned + answer, harmless: isPlaceholder},
		{cues: identityNames, word: true, rest: `(?i:[ _](?:number|no\.?))?(?: is)?[\s:=#*"'|]{1,6}((?:[A-Z]{2} )?[A-Z\d]{2,18}(?:[ ./-]\d{1,7}){0,6}(?:[ -]?[A-Z]\b)?)\b`, harmless: isNoIdentityNumber},
		{cues: passwordNames, rest: stated + bare, harmless: func(found string) bool { return isGuessable(found, 5) }},
		{cues: passwordNames, rest: `(?m) is:? (?:` + quoted + `|(\pL{6,})[.!]?\r?$)`, harmless: isPlaceholder},
		{cues: keyNames, rest: stated + `[\x60"']?([\w+/=.~-]*[\w=])`, harmless: func(found string) bool { return isGuessable(found, 16) }},
		{cues: codeNames, word: true, rest: `(?: \(\w+\))?(?: (?i:is|lautet|ist|est|es|é|è)|是|为|は|\n[^\n]{0,60}:\n)?[\s:：*\[]{0,4}` + code},
		{cues: "your ", word: true, rest: `(?:promo|discount|coupon|zip|postal|error|status|exit) |\w+ code(?: is|:) ` + code},
		{cues: "token%3d|password%3d|secret%3d|key%3d", rest: `([\w.~-]+)`},
		{cues: "pin|cvv|cvc|security code", word: true, rest: `(?i)(?: code| number)?(?: is| ist)?[\s:：=*]{1,4}(\d{3,8})\b`},
		{cues: "backup codes|recovery codes", rest: `(?: are)?[\s:*]+((?:(?:[a-z\d]{4,6}(?:-[a-z\d]{4,6})+|\d{4} ?\d{4})\b[\s,]{0,4})*(?:[a-z\d]{4,6}(?:-[a-z\d]{4,6})+|\d{4} ?\d{4}))`},
		{cues: "/reset-password/|/reset/|/verify/|/invite/|/magic/", rest: `([\w-]{16,})`, harmless: func(found string) bool { return isGuessable(found, 16) }},
	}
}

var placeholder = lazy.Regexp(`^(?:[^\pL\pN]*|\$[A-Z_]+|\$?\{\{? ?[\w.]+ ?\}\}?|<[\w -]+>|\[REDACTED\]|` +
	`(?i:true|false|null|nil|none|undefined|str|string|required|optional|incorrect|invalid|correct|missing|expired|bearer|basic|tokens?|auth|authentication|bonds?))[^\w\s]{0,3}$`)

// isPlaceholder spares what stands for a secret in code and in talk about secrets.
func isPlaceholder(found string) bool { return len(found) < 64 && placeholder().MatchString(found) }

var dateOrAmount = lazy.Regexp(`^(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|\d{4}-\d{4}|\d+\.\d\d|(?:\D*\d){0,4}\D*|.{0,5})$`)

// isNoIdentityNumber spares a date, an amount, and what has too few digits.
func isNoIdentityNumber(found string) bool { return dateOrAmount().MatchString(found) }

// isGuessable spares what is short, or could be the next word of a sentence.
func isGuessable(found string, least int) bool {
	return len(found) < least || !strings.ContainsAny(strings.TrimRight(found, "!*"), "0123456789!#$%^&*+")
}
