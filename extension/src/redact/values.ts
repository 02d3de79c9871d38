// What the value beside a label looks like, when it is a secret and when it is not.
import { anyOf, before } from "./span";

export const IDENTITY = "identity number";

const STATUS =
  anyOf(`yes|no|none|null|nil|n/a|true|false|on|off|ok|set|unset|not|never|empty|blank|hidden|unknown|default
  required|optional|enabled|disabled|active|inactive|expired|expires|locked|pending|missing|valid|invalid|verified|unchanged
  configured|protected|encrypted|hashed|strong|weak|medium|last|changed|updated|created|same|see
  string|str|text|varchar|char|bytes|int|integer|number|bool|boolean|object|ja|nein|oui|non|sí`);
const ACTION =
  anyOf(`show|hide|reveal|view|copy|copied|edit|change|reset|update|add|remove|delete|revoke|generate|regenerate
  save|submit|send|cancel|continue|next|back|verify|confirm|enter|type|select|choose|forgot|sign|log|pay|buy|answer|question|your`);
const INTERFACE_WORDS = new RegExp(String.raw`^\W*(?:${STATUS}|${ACTION})(?:[.:,]?$|[.:,]? |\(|\?$)`, "i");
const NO_VALUE =
  /^[^\p{L}\p{N}]*$|[*•●]{3}|…|\.{3}|^\[redacted |^<.*>$|^\$\{|^\d{4}-\d\d-\d\d|^\d\d?[./]\d\d?[./]\d{2,4}\b/u;

/** Whether `text` tells of a secret's state or offers an action on it, as "Not set" and "Reveal" do. */
export function isInterfaceText(text: string): boolean {
  return INTERFACE_WORDS.test(text);
}

/** Whether `text` only stands in for a value: a dash, a row of dots, a date. */
export function isNoValue(text: string): boolean {
  return NO_VALUE.test(text);
}

export function isHardToGuess(value: string, length: number): boolean {
  if (value.length < length || /^[\d.,:/-]{1,10}$|^\S+@\S+\.[a-z]+$|^\d+-[a-z]+$/.test(value)) return false;
  return /\d/.test(value) || /[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]|\w[!@#$%^&*+]\w/.test(value);
}

/** One word of at least `length` characters that a program made up, and that is no name such as "db-main-2". */
export function isGenerated(value: string, length: number): boolean {
  return /^[\w+/=.~$-]+$/.test(value) && isHardToGuess(value, length) && !/[a-z]{4}[-_/.][a-z]{4}|^0x/i.test(value);
}

export function isIdentityNumber(value: string): boolean {
  return (
    /^[A-Z\d][A-Z\d ./-]{5,23}$/i.test(value) &&
    /(?:\d\D*){5}/.test(value) &&
    !/[a-z]{3}|^\d+\.\d\d$|^\d{4}-\d{4}$/.test(value) &&
    !isNoValue(value)
  );
}

/** Text may be redacted twice, and the words of "[redacted token]" label nothing. */
export function isInMark(text: string, index: number): boolean {
  return /\[redacted (?:[\w-]+ )?$/.test(before(text, index, 20));
}
