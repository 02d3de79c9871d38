// Password hashes, by the format that they are stored in or by their label, and their salts.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { anyOf, endOf, type Report } from "./span";
import { isGenerated } from "./values";
import { PASSWORD_HASH } from "./words";

// Unix crypt and the formats after it, and those of Django, Werkzeug, PostgreSQL and LDAP.
const SCHEME =
  anyOf(String.raw`\$(?:wp\$)?(?:2[abxy]?|[1567PHSy]|gy|apr1|sha1|md5|argon2(?:id?|d)|scrypt|pbkdf2[\w-]{0,8}|bcrypt-sha256)\$
  (?:pbkdf2_sha\d{1,3}|bcrypt_sha256|argon2|SCRAM-SHA-\d{1,3})\$|(?:pbkdf2:sha\d{1,3}|scrypt):(?=\d)
  \{(?:S?SHA\d{0,3}|S?MD5|CRYPT|PBKDF2[\w-]{0,8})\}`);
const STORED = new RegExp(
  String.raw`${SCHEME}(?:[\w./+$=]|,(?=[a-z]=)|(?<=[\d=]):(?=\d+[:$]\w|[\w+/]{40})){19,400}[\w/+=.]`,
  "g",
);
const LABELLED = new RegExp(
  String.raw`(?:${PASSWORD_HASH}|(salt))\\?["']?(?: is| ?[:=]>?)?[ \x00-\x1f]{0,8}(?<![a-z])\\?["']?([\w+/=.$*-]{7,400}[\w+/=])`,
  "gi",
);

export function findHashes(text: string, report: Report): void {
  for (const hash of text.matchAll(STORED))
    if (/[A-Za-z\d./+]{16}/.test(hash[0])) report(hash.index, endOf(hash), "password hash");
  for (const found of text.matchAll(LABELLED)) {
    const [whole, salt, value = ""] = found;
    const isOneWord = /^\w+$/.test(whole);
    if (!isOneWord && isGenerated(value.replace(/^\*/, ""), salt ? 8 : 13))
      report(endOf(found) - value.length, endOf(found), salt ? "salt" : "password hash");
  }
}
