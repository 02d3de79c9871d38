// What proves who a person is: identity numbers, and the answers to security questions.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters separate the records of a page
import { endOf, matchAt, type Report } from "./span";
import { IDENTITY, isIdentityNumber, isInMark, isInterfaceText, isNoValue } from "./values";
import { IDENTITY_NUMBER, SECURITY_ANSWER, SECURITY_QUESTION } from "./words";

const IDENTITY_LABEL = new RegExp(IDENTITY_NUMBER, "gi");
const NUMBER =
  /(?: \(\w{2,5}\))?\\?["']?(?: is| ?[:=#])?[ \x00-\x1f]{0,8}\\?["']?(?<![A-Za-z\d])((?:[A-Z]{1,2} )?[A-Z\d]{2,18}(?:[ ./-]\d{1,7}){0,6}(?:[ -]?[A-Z](?![\w ]\w))?)(?!\w|,\d)/y;

export function findIdentityNumbers(text: string, report: Report): void {
  for (const label of text.matchAll(IDENTITY_LABEL)) {
    const found = matchAt(NUMBER, text, endOf(label));
    if (found?.[1] && isIdentityNumber(found[1])) report(endOf(found) - found[1].length, endOf(found), IDENTITY);
  }
}

const TOPIC = new RegExp(`(${SECURITY_ANSWER})|${SECURITY_QUESTION}`, "gi");
const ANSWER = String.raw`\\?["']?([^\x00-\x20"'\\][^\x00-\x1f"\\]{0,79}?)(?=\\?"|'[,}]|[.,;] |[.']? *(?:[\x00-\x1f]|$))`;
const AFTER_LABEL = new RegExp(
  String.raw`(?: ?\d)?\\?["']?(?: is:? | ?[:=][ \x00-\x1f]{0,8}| *[\x00-\x1f]{1,8} *)${ANSWER}`,
  "y",
);
// Under the topic, a bare "Answer" or the question itself is a label.
const AFTER_QUESTION = new RegExp(
  String.raw`(?:\b(?:Answer|A)(?: ?\d)?(?::[ \x00-\x1f]{0,8}|[\x00-\x1f]{1,8})|\b[Yy]our?\b[^\x00-\x1f?]{0,80}\?[ \x00-\x1f]{1,8}(?!(?:Answer|A)\b))${ANSWER}`,
  "g",
);
const REACH = 500;

export function findAnswers(text: string, report: Report): void {
  const take = (found: RegExpExecArray | null, offset: number) => {
    const answer = found?.[1];
    if (!answer || answer.split(" ").length > 4 || /[?:]$|^(?:security|secret) /i.test(answer)) return;
    if (!isNoValue(answer) && !isInterfaceText(answer))
      report(offset + endOf(found) - answer.length, offset + endOf(found), "security answer");
  };
  let searched = 0;
  for (const topic of text.matchAll(TOPIC)) {
    if (isInMark(text, topic.index)) continue;
    if (topic[1]) take(matchAt(AFTER_LABEL, text, endOf(topic)), 0);
    else if (topic.index + REACH / 2 > searched) {
      searched = topic.index + REACH;
      for (const found of text.slice(topic.index, searched + 100).matchAll(AFTER_QUESTION)) take(found, topic.index);
    }
  }
}
