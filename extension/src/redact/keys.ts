// Keys and tokens that are known by their own shape, with no label.
import { anyOf, before, endOf, matchAt, type Report } from "./span";

// Written out, the sixteen characters match four times faster than a counted repeat.
const LONG_WORD = new RegExp(`${"[\\w-]".repeat(16)}[\\w-]*`, "g");
const ISSUED_KEY = new RegExp(
  String.raw`(?<![A-Za-z\d])${anyOf(String.raw`(?:sk|rk)_(?:live|test|prod)_\w{10,}
    sk-(?=[\w-]{0,24}[A-Za-z\d]{16})[\w-]{20,}
    sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}
    (?:gh[pousr]|github_pat|whsec|npm|hf|gsk|r8|do[opr]_v1|shp(?:at|ss|ca|pa)|lin_api|ntn|secret|sbp|figd)_(?=\w{0,40}\d|[a-z]{0,20}[A-Z])\w{20,}
    (?:gl(?:pat|rt|dt|ptt)|xox[a-z]|xapp|pypi|GOCSPX|xai|pplx|sq0(?:atp|csp)|PMAK|xkeysib)-(?=[\w-]{0,40}[\dA-Z])[\w-]{14,}
    (?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}
    AIza[\w-]{30,}
    (?:SK|key-|dapi)[\da-f]{32}
    AGE-SECRET-KEY-1\w{20,}`)}`,
);
// A JSON Web Token, and the keys of SendGrid, Google OAuth, Vault and Telegram, which run past one word.
const DOTTED_TOKEN = /eyJ[\w-]{8,}(?:\.[\w-]*){2,4}|(?<=\b(?:SG|ya29|hvs)\.)[\w.-]{20,}|(?<=\d{8}:)AA[\w-]{30,}/y;
const SECRET_PATH =
  /\/(?:(?:[a-z]+[_-])?(?:reset|verify|verification|confirm|confirmation|activate|invite|invitation|magic|token|login|signin|auth)s?(?:[_-][a-z]+)?(?:\/\w{1,8})?|webhooks\/\d+|services\/T\w+\/B\w+)\/$/i;
const SLUG = /^(?=.*[g-z])(?:(?:[a-z]+|\d+)[_-]){2}/;
const BASE64_REST = /[\w+/-]*={0,2}/y;

/** Whether `word` changes between capitals, small letters and digits too often to be made of words. */
export function looksRandom(word: string): boolean {
  if (!/[a-z]/.test(word) || !/[A-Z]/.test(word)) return false;
  const pieces = word.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const wordy = word.match(/[A-Z]?[a-z]{3,}|\d{4,}/g)?.join("").length ?? 0;
  return pieces.length > word.length / 4 && wordy < word.length * 0.6 && !/^[\da-f_-]+$/i.test(word);
}

export function findKeys(text: string, report: Report): void {
  let from = 0;
  for (let word = matchAt(LONG_WORD, text, from); word; word = matchAt(LONG_WORD, text, from)) {
    from = endOf(word);
    if (!/[\dA-Z]/.test(word[0])) continue;
    const dotted = matchAt(DOTTED_TOKEN, text, word.index + Math.max(0, word[0].indexOf("eyJ")));
    const issued = ISSUED_KEY.exec(word[0]);
    if (dotted) {
      from = endOf(dotted);
      report(dotted.index, from, "token");
    } else if (issued) {
      report(word.index + issued.index, from, "API key");
    } else if (text[word.index - 1] === "/" && SECRET_PATH.test(before(text, word.index, 60))) {
      if (/\d/.test(word[0]) ? !SLUG.test(word[0]) : looksRandom(word[0])) report(word.index, from, "token");
    } else if (/[a-z\d][A-Z]/.test(word[0])) {
      from = findRandom(text, word, report);
    }
  }
}

/** Reports a long random word, unless it names a resource in a path. Returns where to go on. */
function findRandom(text: string, word: RegExpExecArray, report: Report): number {
  const lead = /[^\s"'=?&#:,(]*$/.exec(before(text, word.index, 80))?.[0] ?? "";
  if (/[.]\w+\/|^\//.test(lead) || (lead.length === 80 && lead.includes("/"))) return endOf(word);
  const start = word.index - (/[\w+/-]*$/.exec(lead)?.[0].length ?? 0);
  const end = endOf(matchAt(BASE64_REST, text, endOf(word)) ?? word);
  const isFileName = /^\.[a-z]{2,4}\b/.test(text.slice(end, end + 6));
  if (end - start >= 32 && !isFileName && looksRandom(text.slice(start, end))) report(start, end, "token");
  return end - start > 256 ? end : endOf(word);
}

const KEY_HEADER = /PRIVATE KEY(?: BLOCK)? ?-{4,5}|\bPrivate-Lines: \d+/g;
// A line of the key, or the short last one. Lines may be joined by an escaped line break, as in JSON.
const KEY_LINE =
  /(?:\\[nr]|[^A-Za-z\d+/=\\-])*(?:(?:Proc-Type|DEK-Info|Version|Comment): [ -[\]-~]*|([A-Za-z\d+/=]+))/y;

export function findPrivateKeys(text: string, report: Report): void {
  let at = 0;
  for (let header = matchAt(KEY_HEADER, text, at); header; header = matchAt(KEY_HEADER, text, at)) {
    at = endOf(header);
    if (/END [A-Z ]*$/.test(before(text, header.index, 20))) continue;
    const closed = text.slice(at, at + 16_384).indexOf("-----END");
    const limit = closed < 0 ? at : at + closed;
    let start = -1;
    for (let line = matchAt(KEY_LINE, text, at); line; line = matchAt(KEY_LINE, text, at)) {
      const body = line[1];
      if (body && body.length < 16 && !body.endsWith("=") && (start < 0 || endOf(line) > limit)) break;
      at = endOf(line);
      if (body && start < 0) start = at - body.length;
    }
    if (start >= 0) report(start, at, "private key");
  }
}

const USER_INFO = /@(?![^\s/?#]{0,256}?@)(?<=:\/\/([^\s/?#]{1,256})@)/g;

/** The password in "scheme://user:password@host", or a token in the user's place. */
export function findUserInfo(text: string, report: Report): void {
  for (const at of text.matchAll(USER_INFO)) {
    const info = at[1] ?? "";
    const colon = info.indexOf(":");
    const whole = (colon < 0 ? info.length : colon) >= 20;
    if (whole || colon >= 0) report(at.index - info.length + (whole ? 0 : colon + 1), at.index, "password");
  }
}
