// Undoes what hides a secret from a pattern but not from a reader: invisible characters,
// other scripts' digits, typographic spaces and dashes, and percent escapes.

const DISGUISE =
  /[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+|[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\uff01-\uff0b\uff0d-\uff5e\u00a0\u2000-\u200a\u202f\u3000\u2010-\u2013\u2212]|%(?:25){0,2}[2-7][\dA-Fa-f]/g;

/** These fold into a plus sign when they are escaped. */
export const DELIMITER = /[+ &#"',;<>\\[\]{}()]/;

export interface Folded {
  text: string;
  /** Where the folded character at `index` starts in the original. */
  origin(index: number): number;
}

function plain(disguised: string): string {
  const code = disguised.charCodeAt(0);
  if (disguised[0] === "%") {
    const char = String.fromCharCode(Number.parseInt(disguised.slice(-2), 16));
    // An escaped delimiter is part of a value, so it must not end one.
    return DELIMITER.test(char) ? "+" : char;
  }
  if (code >= 0xff01) return String.fromCharCode(code - 0xfee0);
  if (code >= 0x660 && code <= 0x96f) return String((code >= 0x966 ? code - 6 : code) & 0xf);
  if (/[\u2010-\u2013\u2212]/.test(disguised)) return "-";
  return code !== 0xfeff && /\s/.test(disguised[0] ?? "") ? " " : "";
}

export function fold(original: string): Folded {
  // From folded index `from[i]` on, the original is `shifts[i]` characters ahead.
  const from = [0];
  const shifts = [0];
  let shift = 0;
  const text = original.replace(DISGUISE, (disguised: string, at: number) => {
    const char = plain(disguised);
    if (char.length !== disguised.length) {
      from.push(at - shift + char.length);
      shift += disguised.length - char.length;
      shifts.push(shift);
    }
    return char;
  });
  const origin = (index: number) => {
    let low = 0;
    for (let high = from.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if ((from[middle] ?? 0) <= index) low = middle;
      else high = middle;
    }
    return index + (shifts[low] ?? 0);
  };
  return { text, origin };
}
