// Made-up secrets. They are put together at run time, so that no scanner takes them for real ones.

export const DIGITS = "0123456789";
const CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
export const BASE62 = DIGITS + CAPITALS + CAPITALS.toLowerCase();
export const HEX = `${DIGITS}abcdef`;

export const base64 = (text: string) => btoa(String.fromCharCode(...new TextEncoder().encode(text))).replace(/=+$/, "");
export const base64Url = (text: string) => base64(text).replaceAll("+", "-").replaceAll("/", "_");
export const inFours = (text: string, separator: string) => text.replace(/.{4}(?=.)/g, `$&${separator}`);
export const fullWidth = (char: string) => String.fromCharCode(char.charCodeAt(0) + 0xfee0);

/** One seed always makes the same values. */
export class Maker {
  private state: number;

  constructor(seed: number) {
    this.state = (Math.imul(seed, 0x9e3779b1) >>> 1) % 0x7ffffffe || 1;
  }

  below(limit: number): number {
    this.state = (this.state * 48271) % 0x7fffffff;
    return Math.floor((this.state / 0x7fffffff) * limit);
  }

  pick(...choices: string[]): string {
    return choices[this.below(choices.length)] as string;
  }

  text(alphabet: string, length: number): string {
    return Array.from({ length }, () => alphabet[this.below(alphabet.length)]).join("");
  }

  card(): string {
    const issuer = this.pick("4", "51", "55", "6011");
    const number = issuer + this.text(DIGITS, 15 - issuer.length);
    const doubled = [...number].map((digit, at) => Number(digit) * (2 - (at % 2))).join("");
    const sum = [...doubled].reduce((total, digit) => total + Number(digit), 0);
    return number + ((10 - (sum % 10)) % 10);
  }

  iban(): string {
    const country = this.pick("DE", "GB");
    const account = country === "DE" ? this.text(DIGITS, 18) : this.text(CAPITALS, 4) + this.text(DIGITS, 14);
    const decimal = [...`${account}${country}00`].map((char) => BASE62.indexOf(char)).join("");
    return country + String(98n - (BigInt(decimal) % 97n)).padStart(2, "0") + account;
  }

  apiKey(): string {
    const random = (length: number) => this.text(BASE62, length);
    return this.pick(
      `sk_live_${random(24)}`,
      `ghp_${random(36)}`,
      `AKIA${this.text(`${CAPITALS}234567`, 16)}`,
      `AIza${random(35)}`,
      `xoxb-${this.text(DIGITS, 12)}-${random(24)}`,
      `sk-ant-${random(40)}`,
      `glpat-${random(20)}`,
      `sk-${random(48)}`,
    );
  }

  webToken(): string {
    const claims = `{"sub":"${this.text(DIGITS, 10)}"}`;
    return `${base64Url('{"alg":"HS256"}')}.${base64Url(claims)}.${this.text(BASE62, 43)}`;
  }

  /** A whole key, and its secret lines. */
  privateKey(): { whole: string; lines: string[] } {
    const lines = [this.text(`${BASE62}+/`, 64), this.text(`${BASE62}+/`, 64), `${this.text(BASE62, 10)}==`];
    const name = "RSA PRIVATE KEY";
    return { whole: [`-----BEGIN ${name}-----`, ...lines, `-----END ${name}-----`].join("\n"), lines };
  }

  /** It has no shape that gives it away. Only a label or its field can. */
  password(): string {
    const word = this.pick("otter", "maple", "quartz");
    return word + this.text(DIGITS, 3) + this.pick("-", "!", "_") + this.text("bcdfghjklm", 5);
  }

  code(): string {
    return this.text("3456789", 6);
  }
}

/** A maker for each of the first `count` seeds. */
export function makers(count: number): Maker[] {
  return Array.from({ length: count }, (_, seed) => new Maker(seed + 1));
}
