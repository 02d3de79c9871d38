import { equal } from "node:assert/strict";
import { test } from "node:test";
import { judge, sameValue } from "../../src/page/act/compare";

test("another format is the same value", () => {
  for (const [given, now] of [
    ["1234.5", "$1,234.50"],
    ["1234.5", "1.234,50 €"],
    ["$1,234.50", "1234.5"],
    ["100000", "1,00,000"],
    ["75", "75.00 kg"],
    ["-3", "-$3.00"],
    ["202-555-0143", "(202) 555-0143"],
    ["31012027", "31/01/2027"],
    ["ab1234", "AB-1234"],
    [" two\nlines ", "two\r\nlines"],
  ] as const) {
    equal(sameValue(given, now), true, `${given} and ${now}`);
  }
});

test("another value is not", () => {
  for (const [given, now] of [
    ["7.5", "75"],
    ["75", "$0.75"],
    ["20", "2.0"],
    ["3", "-3"],
    ["3", "3-"],
    ["0.125", "125"],
    ["1234.56", "1,234"],
    ["$20", "€20"],
    ["20", ""],
    ["a.b@example.org", "ab@example.org"],
    ["A1", "B1"],
  ] as const) {
    equal(sameValue(given, now), false, `${given} and ${now}`);
  }
});

test("a field that holds something unrelated, or what it held before, has rejected the text", () => {
  equal(judge("", "mine", "mine"), "");
  equal(judge("$20.00", "20", "$20.00"), "formatted");
  equal(judge("", "a1b2", "12"), "altered");
  equal(judge("20", "7.6", "8"), "altered");
  equal(judge("20", "75", "$20.00"), "rejected");
  equal(judge("20", "200", "20"), "rejected");
  equal(judge("20", "200", "$20.00"), "rejected");
  equal(judge("", "mine", "other"), "rejected");
});
