// Narrows down which elements may have generated text, since asking each one takes most of a scan's time.

/** Reading a rule takes about as long as asking an element, and so does matching this many selectors against it. */
const MAX_SELECTORS = 50;
const PSEUDO = /::(?:before|after)/g;
/** Icons and ornaments have no letter or digit. A function or a keyword may stand for any text. */
const NO_TEXT = /^(?:none|normal|"[^\p{L}\p{N}\\"]*")?$/u;

class TooComplex extends Error {}

function selectorsOf(sheets: CSSStyleSheet[], budget: number): string[] {
  const selectors: string[] = [];
  const read = (rules: CSSRuleList, relative: boolean): void => {
    budget -= rules.length;
    if (budget < 0) throw new TooComplex();
    for (const rule of rules) {
      const { style, selectorText, cssRules, styleSheet } = rule as Partial<CSSStyleRule & CSSImportRule>;
      if (style && !(rule instanceof CSSKeyframeRule) && !(NO_TEXT.test(style.content) && style.all === "")) {
        if (relative || !selectorText || selectors.length === MAX_SELECTORS) throw new TooComplex();
        selectors.push(selectorText.replace(PSEUDO, ":is(*)"));
      }
      if (styleSheet) read(styleSheet.cssRules, relative || /\bscope\b/.test(rule.cssText));
      // The selectors inside a style rule or a scope mean something else by themselves.
      if (cssRules?.length) read(cssRules, relative || !!selectorText || "start" in rule);
    }
  };
  for (const sheet of sheets) read(sheet.cssRules, false);
  return selectors;
}

/**
 * The elements to which the document's own sheets and animations may give generated text. Undefined means any:
 * a sheet of another origin cannot be read, and a large one is not worth reading.
 */
export function likelyGenerators(): Set<Element> | undefined {
  try {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
    const selectors = selectorsOf(sheets, document.getElementsByTagName("*").length / 2);
    const animated = document.getAnimations().flatMap(({ effect }) => (effect as KeyframeEffect | null)?.target ?? []);
    return new Set([...animated, ...(selectors.length > 0 ? document.querySelectorAll(selectors.join()) : [])]);
  } catch {
    return undefined;
  }
}
