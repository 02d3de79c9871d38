// Images, canvases and drawings. Their pixels are not read, so they are judged by what the page calls them.
import { kindOfName } from "../../redact/field-names";
import { namesOf } from "../../redact/fields";
import { ONE_TIME_CODE } from "../../redact/words";

/** A picture with no longer side than this is an icon. In CSS pixels. */
const ICON_SIDE = 64;
const QR = /(?<![a-z])qr(?![a-z])|qrcode|otpauth|二[维維]码|二維碼/i;
const SETTING_UP = new RegExp(`${QR.source}|authenticator|two.(?:factor|step)|\\b[2m]fa\\b|${ONE_TIME_CODE}`, "i");
/** How much text on each side of a picture may introduce it. */
const NEARBY_CHARACTERS = 200;

export function isDrawing(element: Element): boolean {
  const tag = element.localName;
  return tag === "img" || tag === "canvas" || tag === "svg" || element.getAttribute("role") === "img";
}

/** The text that a drawing shows or stands for, apart from its text nodes. */
export function drawnText(drawing: Element): string {
  const source = drawing.getAttribute("src") ?? "";
  const root = drawing.getRootNode() as Document | ShadowRoot;
  const reused = [...drawing.querySelectorAll("use")].map((use) => root.getElementById?.(use.href.baseVal.slice(1)));
  const parts = [
    drawing.getAttribute("alt"),
    drawing.getAttribute("aria-label"),
    drawing.localName === "canvas" && drawing.textContent,
    /^data:image\/svg[^,]*(?<!base64),/.test(source) &&
      source
        .match(/(?<=>|%3E)(?:(?!%3C)[^<])+/gi)
        ?.join(" ")
        .replaceAll("%20", " "),
    ...reused.map((original) => original?.textContent),
  ];
  return parts.filter(Boolean).join(" ").trim();
}

function nearbyText(drawing: Element): string {
  const walker = document.createTreeWalker(drawing.getRootNode(), NodeFilter.SHOW_TEXT);
  const side = (step: () => Node | null) => {
    walker.currentNode = drawing;
    const texts: string[] = [];
    for (let length = 0, count = 0; length < NEARBY_CHARACTERS && count < 50 && step(); count++) {
      const { parentElement, nodeValue } = walker.currentNode;
      const text = parentElement?.matches("script,style") ? "" : (nodeValue ?? "").trim();
      length += text.length;
      texts.push(text);
    }
    return texts.join(" ");
  };
  return `${side(() => walker.previousNode())} ${side(() => walker.nextNode())}`;
}

/** Whether a drawing is named as a secret or as a QR code, or is a square amid the words of a sign-in's set-up. */
export function depictsSecret(drawing: Element): boolean {
  const { width, height } = drawing.getBoundingClientRect();
  if (Math.max(width, height) <= ICON_SIDE) return false;
  const caption = drawing.closest("figure")?.querySelector("figcaption")?.textContent;
  const title = drawing.querySelector(":scope > title")?.textContent;
  const names = [...namesOf(drawing), drawing.getAttribute("alt"), caption, title].filter((name) => !!name) as string[];
  const source = drawing.getAttribute("src")?.replace(/^data:.*/s, "");
  const code = [drawing, drawing.parentElement].flatMap((at) => [at?.id, at?.getAttribute("class")]);
  if (names.some(kindOfName) || QR.test([...names, ...code, source].join(" "))) return true;
  return Math.abs(width - height) < width / 10 && SETTING_UP.test(nearbyText(drawing));
}
